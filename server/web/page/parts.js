// Small pieces that several views show.

import { h, nameOf, percent } from "./dom.js";

const HUES = [180, 265, 50, 335, 140, 230, 20, 300];

/** Returns each member's hue. Colleagues share one. */
export function huesOf(members) {
  const home = (member) => member.organizations[0] ?? member.id;
  const homes = [...new Set(members.map(home))];
  return (member) => ({ "--hue": HUES[homes.indexOf(home(member)) % HUES.length] });
}

export function initials(person) {
  const words = nameOf(person).split(/\s+/);
  return [words[0], ...words.slice(1).slice(-1)]
    .map((word) => [...word][0])
    .join("")
    .toUpperCase();
}

export const avatar = (person, hue) => h("span.avatar", { style: hue, "aria-hidden": true }, initials(person));
export const tags = (texts, kind = "") =>
  texts.length &&
  h(
    `ul.tags${kind}`,
    texts.map((text) => h("li", text)),
  );
export const section = (title, ...content) => content.some(Boolean) && h("section", h("h3", title), content);

export const measure = (label, share) =>
  h("span.measure", h("span", label), h("span.bar", { style: { "--share": percent(share) } }), h("b", percent(share)));

export function works(papers) {
  const work = ({ id, title, venue, year }) =>
    h("li", title || id, h("small", [venue, year].filter(Boolean).join(" · ")));
  return papers.length && h("ul.works", papers.map(work));
}

export function unmet(requirements) {
  const who = (people) => people.length && ` (${people.map(nameOf).join(", ")})`;
  return h(
    "ul",
    requirements.map(({ description, people }) => h("li", description, who(people))),
  );
}
