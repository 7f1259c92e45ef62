// Draws a team: members on a ring, joined by joint works or through a shared collaborator.

import { count, nameOf, svg } from "./dom.js";
import { huesOf, initials } from "./parts.js";

const [WIDTH, HEIGHT] = [440, 340];
const MOST_WITH_LABELS = 8;

export function graph(members, open) {
  const places = new Map(members.map((member, index) => [member.id, place(index, members.length)]));
  const isRoomy = members.length <= MOST_WITH_LABELS;
  const ties = members.flatMap((member) =>
    member.ties
      .filter(({ person }) => member.id < person.id && places.has(person.id))
      .map((tie) => ({
        ...tie,
        ends: [member.id, tie.person.id],
        label: `${nameOf(member)} and ${nameOf(tie.person)}`,
      })),
  );
  const hue = huesOf(members);
  const radius = Math.min(22, 360 / members.length);
  return svg(
    "svg.graph",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Who has worked with whom" },
    isRoomy && goBetweens(ties, places).map((middle) => detour(middle, places, open)),
    ties.filter((tie) => tie.papers).map((tie) => direct(tie, places, isRoomy)),
    members.map((member) => node(member, places.get(member.id), hue(member), radius, isRoomy, open)),
  );
}

function place(index, total) {
  // An even ring is turned by half a step, so that it stands on two members.
  const angle = 2 * Math.PI * ((index - (total % 2 ? 0 : 0.5)) / total - 0.25);
  const reach = { 1: 0, 2: 0.8, 4: 1.25 }[total] ?? 1;
  const drop = total === 3 ? 24 : 0;
  return { x: WIDTH / 2 + reach * 155 * Math.cos(angle), y: HEIGHT / 2 + drop + reach * 120 * Math.sin(angle) };
}

const line = (kind, from, to, width) =>
  svg(`line.${kind}`, { x1: from.x, y1: from.y, x2: to.x, y2: to.y, "stroke-width": width });

function direct({ ends, label, papers, strength }, places, isRoomy) {
  const [from, to] = ends.map((id) => places.get(id));
  // Off the middle, where the diagonals cross.
  const along = places.size > 3 ? 0.38 : 0.5;
  const [x, y] = [from.x + along * (to.x - from.x), from.y + along * (to.y - from.y)];
  return svg(
    "g.tie",
    svg("title", `${label}: ${count(papers, "joint work")}`),
    line("direct", from, to, Math.min(7, 1.5 + 2 * Math.sqrt(strength))),
    isRoomy && [svg("circle", { cx: x, cy: y, r: 10 }), svg("text", { x, y }, String(papers))],
  );
}

/** One shared collaborator for each two members without a joint work, drawn once however many they join. */
function goBetweens(ties, places) {
  const found = new Map();
  for (const { ends, papers, sharedCollaborators } of ties) {
    if (papers || sharedCollaborators.some(({ id }) => places.has(id))) continue;
    const person = sharedCollaborators.find(({ id }) => found.has(id)) ?? sharedCollaborators[0];
    if (person) found.set(person.id, { person, joins: new Set([...ends, ...(found.get(person.id)?.joins ?? [])]) });
  }
  return [...found.values()].map((middle, index) => ({ ...middle, turn: index / found.size }));
}

function detour({ person, joins, turn }, places, open) {
  const ends = [...joins].map((id) => places.get(id));
  const mean = (axis) => ends.reduce((sum, end) => sum + end[axis], 0) / ends.length;
  const angle = 2 * Math.PI * (turn + 0.2);
  const at = { x: mean("x") + 26 * Math.cos(angle), y: mean("y") + 26 * Math.sin(angle) };
  const dot = svg(
    "g.between",
    button(person, at, open),
    svg("title", nameOf(person)),
    svg("circle", { r: 11 }),
    svg("text", initials(person)),
  );
  return [ends.map((end) => line("indirect", at, end, 1.5)), dot];
}

function node(member, at, hue, radius, isRoomy, open) {
  const name = nameOf(member);
  const side = at.y < HEIGHT / 2 - 1 ? -1 : 1;
  return svg(
    "g.node",
    { ...button(member, at, open), style: hue },
    svg("title", name),
    svg("circle", { r: radius }),
    svg("text.initials", { style: { "--size": `${0.64 * radius}px` } }, initials(member)),
    isRoomy && svg("text.name", { y: side * (radius + 14) }, name.length > 22 ? `${name.slice(0, 21)}…` : name),
  );
}

function button(person, { x, y }, open) {
  const onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    open(person);
  };
  const transform = `translate(${x} ${y})`;
  return {
    transform,
    role: "button",
    tabindex: 0,
    "aria-label": nameOf(person),
    onclick: () => open(person),
    onkeydown,
  };
}
