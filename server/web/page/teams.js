// The view that forms teams: it asks, compares the answers, and changes them.

import { call } from "./api.js";
import { $, announce, count, h, nameOf, percent } from "./dom.js";
import { onSubmit, readForm, writeForm } from "./forms.js";
import { closeDrawer, openDrawer, Pane } from "./pane.js";
import { measure, tags, unmet } from "./parts.js";
import { teamView } from "./team.js";

const form = $("#brief");
const pane = new Pane($("#teams-answer"));
const field = (name) => $(`[name="${name}"]`, form);
const idsOf = (team) => team.members.map(({ id }) => id);
const titleOf = (team, index) => `Team ${index + 1}${team.isEdited ? ", edited" : ""}`;

onSubmit(form, async () => {
  if (await ask()) pane.reveal();
});

function ask() {
  return pane.load(async (signal) => {
    const brief = await readForm(form);
    return brief && answerView(brief, await call("FormTeam", brief, signal), 0);
  });
}

function answerView(brief, answer, chosen) {
  const { teams, note, impasse } = answer;
  if (!teams.length) return h("section.card.empty", h("h2", "No team"), impasse ? impasseView(impasse) : h("p", note));
  const actions = {
    pin: (member) => toggle("include", member),
    require: (aspect) => toggle("constraints.requiredSkills", { id: aspect }),
    ban: (member) => {
      field("include").remove(member.id);
      field("exclude").add(member);
      ask();
    },
    replace: (member) => openSubstitutes(brief, answer, chosen, member),
  };
  const choose = (index) => pane.show(answerView(brief, answer, index));
  return [
    h("h2.unseen", `${count(teams.length, "team")} found`),
    h("p.printed", brief.task),
    note && h("p.notice", note),
    h(
      "div.options",
      teams.map((team, index) => option(team, index, teams[chosen], choose)),
    ),
    teamView(teams[chosen], titleOf(teams[chosen], chosen), brief, actions),
  ];
}

function toggle(name, item) {
  if (field(name).value.includes(item.id)) field(name).remove(item.id);
  else field(name).add(item);
  ask();
}

/** A team in brief. Those who are not in the chosen team stand out. */
function option(team, index, chosen, choose) {
  const names = team.members.map((member, place) => [
    place && ", ",
    h(idsOf(chosen).includes(member.id) ? "span" : "mark", nameOf(member)),
  ]);
  return h(
    "button.option",
    { "aria-pressed": team === chosen, "data-key": `team ${index}`, onclick: () => choose(index) },
    h("span.heading", h("strong", titleOf(team, index)), h("span.score", h("small", "Score "), percent(team.score))),
    h("span.names", names),
    measure("Relevance", team.relevance),
    measure("Coverage", team.coverage),
    measure("Connection", team.connection),
  );
}

function impasseView({ clash, remedies }, canApply = true) {
  const apply = (request) => {
    writeForm(form, request);
    ask();
  };
  const remedy = ({ description, request }) => h("button.choice", { onclick: () => apply(request) }, description);
  return [
    h("p", clash.length > 1 ? "These cannot all hold:" : "This cannot hold:"),
    unmet(clash),
    canApply && remedies.length && [h("h3", "Any one of these gives a team"), h("div.remedies", remedies.map(remedy))],
  ];
}

function openSubstitutes(asked, answer, chosen, leaving) {
  const members = idsOf(answer.teams[chosen]);
  const brief = { ...asked, include: asked.include.filter((id) => id !== leaving.id) };
  const swap = async (candidate) => {
    closeDrawer();
    field("include").remove(leaving.id);
    const changed = members.map((id) => (id === leaving.id ? candidate.id : id));
    await pane.load(async (signal) => {
      const { team, violations } = await call("ScoreTeam", { brief, members: changed }, signal);
      const teams = answer.teams.with(chosen, { ...team, violations, isEdited: true });
      announce(`${nameOf(candidate)} replaces ${nameOf(leaving)}.`);
      return answerView(brief, { ...answer, teams }, chosen);
    });
  };
  openDrawer(`Replace ${nameOf(leaving)}`, async (signal) => {
    const { substitutes, note, impasse } = await call("ReplaceMember", { brief, members, leaving: leaving.id }, signal);
    if (impasse) return impasseView(impasse, false);
    return substitutes.length
      ? h(
          "ul.findings",
          substitutes.map((one) => substitute(one, swap)),
        )
      : h("p", note);
  });
}

function substitute({ candidate, difference }, swap) {
  const points = Math.round(100 * difference.score);
  const change = points ? `Score ${points > 0 ? "+" : "−"}${Math.abs(points)}` : "Same score";
  return h(
    "li",
    h(
      "header",
      h("p", h("strong", nameOf(candidate)), h(points < 0 ? "span.badge.bad" : "span.badge", change)),
      h("button", { "aria-label": `Choose ${nameOf(candidate)}`, onclick: () => swap(candidate) }, "Choose"),
    ),
    h("small", [...candidate.organizations, `${percent(candidate.score)} fit`].join(" · ")),
    candidate.papers[0] && h("p.nearest", h("cite", candidate.papers[0].title)),
    tags(difference.gains.map((aspect) => `Gains ${aspect}`)),
    tags(
      difference.loses.map((aspect) => `Loses ${aspect}`),
      ".bad",
    ),
  );
}
