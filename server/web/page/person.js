// A person's evidence, and where they stand for the task at hand.

import { call } from "./api.js";
import { count, h, nameOf } from "./dom.js";
import { openDrawer } from "./pane.js";
import { section, tags, works } from "./parts.js";

/** `context` is the brief and the team in question, where there is one. */
export function openPerson(person, context) {
  return openDrawer(nameOf(person), async (signal) => {
    const [expert, explanation] = await Promise.all([
      call("GetExpert", { id: person.id }, signal),
      context && call("Explain", { ...context, people: [person.id] }, signal),
    ]);
    const standing = explanation?.standings[0];
    const facts = [...expert.organizations, count(expert.paperCount, "work"), expert.orcid && `ORCID ${expert.orcid}`];
    return [
      h("p.hint", facts.filter(Boolean).join(" · ")),
      !expert.available && h("p.notice", "Marked as unavailable."),
      standing && [
        section(
          standing.isMember ? "Why on this team" : "Why not on this team",
          h(
            "ul.reasons",
            standing.reasons.map((reason) => h("li", reason)),
          ),
        ),
        section("Nearest to the task", works(standing.candidate.papers)),
      ],
      section("Expertise", tags(expert.expertise)),
      section("Closest collaborators", collaborators(expert.ties.slice(0, 8), context)),
      section("Latest works", works(expert.papers)),
    ];
  });
}

export const personLink = (person, context) =>
  h("button.link", { "data-key": `open ${person.id}`, onclick: () => openPerson(person, context) }, nameOf(person));

function collaborators(ties, context) {
  const row = ({ person, papers, lastYear }) =>
    h("li", personLink(person, context), h("small", count(papers, "joint work"), lastYear && `, last in ${lastYear}`));
  return ties.length && h("ul.rows", ties.map(row));
}
