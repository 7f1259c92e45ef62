// One team in full: its members, its graph, and who covers what.

import { openConflicts } from "./conflicts.js";
import { h, nameOf, percent } from "./dom.js";
import { saveCsv, saveJson } from "./exporting.js";
import { graph } from "./graph.js";
import { openDrawer } from "./pane.js";
import { avatar, huesOf, unmet } from "./parts.js";
import { openPerson, personLink } from "./person.js";

/** `actions` has pin, ban and replace for a member, and require for an aspect. */
export function teamView(team, title, brief, actions) {
  const context = { brief, members: team.members.map(({ id }) => id) };
  const hue = huesOf(team.members);
  const whyNot = h("chip-field", {
    kind: "people",
    label: "Why not someone else?",
    placeholder: "Type a name and press Enter",
    onadded: ({ detail: person }) => {
      whyNot.value = [];
      openPerson(person, context);
    },
  });
  return [
    team.violations?.length &&
      h("div.notice.bad", { role: "alert" }, "This team does not meet:", unmet(team.violations)),
    h(
      "div.team",
      h(
        "section.card",
        h("header", h("h3", title), toolbar(team, context)),
        h(
          "ul.members",
          team.members.map((member) => memberRow(member, hue(member), context, actions)),
        ),
        whyNot,
      ),
      h(
        "section.card.drawing",
        h("header", h("h3", "Collaboration")),
        graph(team.members, (person) => openPerson(person, context)),
        h("p.legend", h("span.direct", "Joint works"), h("span.indirect", "Shared collaborator")),
      ),
    ),
    team.covers.length &&
      h("section.card", h("header", h("h3", "Who covers what")), coverage(team, hue, brief, actions)),
  ];
}

function toolbar(team, context) {
  const rows = [
    ["id", "name", "organizations", "fit", "covers", "nearest works"],
    ...team.members.map(({ id, name, organizations, score, covers, papers }) => [
      id,
      name,
      organizations.join("; "),
      Number(score.toFixed(4)),
      covers.join("; "),
      papers.map(({ title }) => title).join("; "),
    ]),
  ];
  const formats = async () => [
    h(
      "div.formats",
      h(
        "button.choice",
        { onclick: () => saveCsv("team.csv", rows) },
        "CSV",
        h("small", "A row for each member, for a spreadsheet"),
      ),
      h(
        "button.choice",
        { onclick: () => saveJson("team.json", { request: context.brief, team }) },
        "JSON",
        h("small", "The request, the team and all its evidence"),
      ),
      h("button.choice", { onclick: () => print() }, "Print", h("small", "The team as shown, on paper or as a PDF")),
    ),
    h("section", h("h3", "Draw it in Neo4j Browser"), h("pre", { tabindex: 0 }, team.cypher)),
  ];
  return h(
    "div.actions",
    h("button", { onclick: () => openConflicts(context.brief, context.members) }, "Conflicts"),
    h("button", { onclick: () => openDrawer("Export", formats) }, "Export"),
  );
}

function memberRow(member, hue, context, actions) {
  const [nearest] = member.papers;
  const action = (verb, run, pressed) =>
    h(
      "button.quiet",
      {
        "aria-label": `${verb} ${nameOf(member)}`,
        "aria-pressed": pressed,
        "data-key": `${verb} ${member.id}`,
        onclick: () => run(member),
      },
      verb,
    );
  return h(
    "li",
    avatar(member, hue),
    h(
      "div",
      h("p", personLink(member, context), h("span.badge", `${percent(member.score)} fit`)),
      h("small", member.organizations.join(" · ")),
    ),
    h(
      "div.actions",
      action("Pin", actions.pin, context.brief.include.includes(member.id)),
      action("Replace", actions.replace),
      action("Ban", actions.ban),
    ),
    nearest && h("p.nearest", h("cite", nearest.title || nearest.id), nearest.year && `, ${nearest.year}`),
  );
}

function coverage(team, hue, brief, actions) {
  const mark = ({ members }, member) => {
    const place = members.indexOf(member.id);
    const [kind, text] = place < 0 ? ["none", "No"] : place ? ["some", "Covers it"] : ["lead", "Most experienced"];
    return h("td", h(`span.mark.${kind}`, { style: hue(member), role: "img", "aria-label": text, title: text }));
  };
  const requirement = ({ aspect, isUnknown }) => {
    if (isUnknown) return h("small", "Not in this network");
    const attributes = {
      "aria-label": `Require ${aspect}`,
      "aria-pressed": brief.constraints.requiredSkills.includes(aspect),
      "data-key": `require ${aspect}`,
      onclick: () => actions.require(aspect),
    };
    return h("button.quiet", attributes, "Require");
  };
  const row = (cover) =>
    h(
      "tr",
      h("th", { scope: "row" }, cover.aspect, !cover.members.length && h("span.badge.bad", "Gap")),
      team.members.map((member) => mark(cover, member)),
      h("td.end", requirement(cover)),
    );
  const heads = team.members.map((member) =>
    h(
      "th",
      { scope: "col", "aria-label": nameOf(member) },
      avatar(member, hue(member)),
      h("span.name", nameOf(member)),
    ),
  );
  return [
    h(
      "div.scrolls",
      { tabindex: 0, role: "group", "aria-label": "Who covers what" },
      h(
        "table",
        h("thead", h("tr", h("th", { scope: "col" }, "Topic"), heads, h("td"))),
        h("tbody", team.covers.map(row)),
      ),
    ),
    h("p.legend", h("span", h("i.mark.lead"), "Most experienced"), h("span", h("i.mark.some"), "Also covers it")),
  ];
}
