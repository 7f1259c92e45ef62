// The view that checks conflicts of interest.

import { call } from "./api.js";
import { $, count, h, nameOf } from "./dom.js";
import { saveCsv } from "./exporting.js";
import { onSubmit, readForm } from "./forms.js";
import { openDrawer, Pane } from "./pane.js";
import { personLink } from "./person.js";

const KINDS = {
  LINK_KIND_SAME_PERSON: "Same person",
  LINK_KIND_COAUTHOR: "Joint work",
  LINK_KIND_ORGANIZATION: "Same organization",
};
const form = $("#conflict-check");
const pane = new Pane($("#conflicts-answer"));

onSubmit(form, async () => {
  if (await pane.load(checkForm)) pane.reveal();
});

async function checkForm(signal) {
  const request = await readForm(form);
  return request && h("section.card", report(await call("CheckConflicts", request, signal)));
}

/** Checks a team against the applicants, where there are any, and its members against one another. */
export function openConflicts({ constraints: { independentOf: applicants, window } }, people) {
  return openDrawer("Conflicts of interest", async (signal) => {
    const check = async (title, request) =>
      h("section", report(await call("CheckConflicts", { ...request, people, window }, signal), title));
    return Promise.all([
      applicants.length && check("with the applicants", { applicants }),
      people.length > 1 ? check("within the team") : h("p.hint", "A team of one has no conflict within it."),
    ]);
  });
}

function report({ conflicts, clear, sinceYear }, scope = "found") {
  const rows = [
    ["person id", "person", "conflict with", "kind", "evidence"],
    ...conflicts.map((one) => [
      one.person.id,
      one.person.name,
      nameOf(one.applicant),
      KINDS[one.kind],
      one.description,
    ]),
    ...clear.map((person) => [person.id, person.name, "", "None", ""]),
  ];
  const row = ({ person, applicant, kind, description }) =>
    h(
      "li",
      h("p", personLink(person), " with ", personLink(applicant), h("span.badge.bad", KINDS[kind])),
      h("small", description),
    );
  return [
    h(
      "header",
      h("h3", `${conflicts.length ? count(conflicts.length, "conflict") : "No conflict"} ${scope}`),
      h("button", { onclick: () => saveCsv("conflicts.csv", rows) }, "Export CSV"),
    ),
    h("p.hint", `Joint work counts from ${sinceYear} on.`),
    h(
      "ul.findings",
      conflicts.map(row),
      clear.map((person) => h("li", h("p", personLink(person), h("span.badge", "Clear")))),
    ),
  ];
}
