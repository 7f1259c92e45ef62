"""Answers, laid out for a terminal."""

import re
from collections.abc import Iterable
from functools import singledispatch

from rich.padding import Padding
from rich.text import Text

from cli.output import terminal
from convene.v1 import convene_pb2 as pb

PANELS_SHOWN = 20


@singledispatch
def show(response: object) -> None:
    raise TypeError(f"no layout for {type(response).__name__}")


@show.register
def show_teams(response: pb.FormTeamResponse) -> None:
    if response.teams:
        _show_aspects(response.aspects)
    for number, team in enumerate(response.teams, 1):
        _show_team(team, f"Team {number}", papers=2 if number == 1 else 0)
    _show_outcome(response)


@show.register
def _show_experts(response: pb.FindExpertsResponse) -> None:
    if response.experts:
        _show_aspects(response.aspects)
    for expert in response.experts:
        _show_candidate(expert, papers=1)
    _show_note(response.note)


@show.register
def _show_score(response: pb.ScoreTeamResponse) -> None:
    _show_aspects(response.aspects)
    _show_team(response.team, "Your team", papers=1)
    for violation in response.violations:
        names = ", ".join(person.name for person in violation.people)
        _show_line(f"Breaks: {violation.description}" + (f" ({names})" if names else ""), 2, "red")
    _show_note(response.note)


@show.register
def _show_substitutes(response: pb.ReplaceMemberResponse) -> None:
    for substitute in response.substitutes:
        _show_candidate(substitute.candidate, papers=1)
        difference = substitute.difference
        parts = [
            f"team score {difference.score:+.3f} (relevance {difference.relevance:+.2f}, "
            f"coverage {difference.coverage:+.2f}, connection {difference.connection:+.2f})",
            _labelled("gains ", difference.gains),
            _labelled("loses ", difference.loses),
        ]
        _show_line("; ".join(filter(None, parts)), 8, "yellow" if difference.loses else "magenta")
    _show_outcome(response)


@show.register
def _show_explanation(response: pb.ExplainResponse) -> None:
    _show_line(_labelled("The team: ", (member.name for member in response.members)))
    for standing in response.standings:
        _show_heading(f"{standing.candidate.name} is {'on' if standing.is_member else 'not on'} the team")
        for reason in standing.reasons:
            _show_line(reason, 2)
        _show_candidate(standing.candidate, papers=3)
    if response.path:
        _show_heading(f"From {response.path[0].source.name} to {response.path[-1].target.name}")
    for link in response.path:
        _show_line(link.description, 2)
    _show_note(response.note)


@show.register
def _show_conflicts(response: pb.CheckConflictsResponse) -> None:
    shown = ""
    for conflict in response.conflicts:
        if shown != (shown := conflict.person.id):
            _show_line(Text.assemble((conflict.person.name, "bold red"), (f"  {shown}", "dim")))
        _show_line(conflict.description, 2)
    _show_line(_labelled("No conflict found for ", (person.name for person in response.clear)), style="green")
    _show_line(f"Joint works count from {response.since_year} on, and so do undated ones.", style="dim")


@show.register
def _show_people(response: pb.FindPeopleResponse) -> None:
    for person in response.people:
        about = " · ".join(filter(None, [person.id, person.orcid, *person.organizations, _papers(person.paper_count)]))
        _show_line(Text.assemble((person.name, "bold"), (f"  {about}", "dim")))
    _show_note("" if response.people else "Nobody in this network has that name. Try the family name alone.")


@show.register
def _show_panels(response: pb.AssignPanelsResponse) -> None:
    """Of many panels, those that need attention."""
    flagged = [panel for panel in response.panels if panel.unmet or panel.notes]
    for panel in response.panels if len(response.panels) <= PANELS_SHOWN else flagged[:PANELS_SHOWN]:
        _show_heading(panel.proposal)
        for member in panel.members:
            _show_candidate(member, papers=0)
        _show_line(_labelled("Nobody on this panel covers: ", panel.uncovered), 2, "yellow")
        _show_line(_labelled("Not met: ", (each.description for each in panel.unmet)), 2, "red")
        for note in panel.notes:
            _show_line(note, 2, "yellow")
    most = max((len(load.proposals) for load in response.loads), default=0)
    _show_line(
        f"\nPanels: {len(response.panels):,}. Reviewers: {len(response.loads):,}. Highest load: {most}. "
        f"Empty seats: {response.empty_seats:,}. Panels with notes: {len(flagged):,}."
    )


def _show_team(team: pb.Team, title: str, papers: int) -> None:
    measures = f"relevance {team.relevance:.2f}, coverage {team.coverage:.2f}, connection {team.connection:.2f}"
    _show_heading(title, f"  score {team.score:.2f}: {measures}")
    for member in team.members:
        _show_candidate(member, papers)
    unknown = [cover.aspect for cover in team.covers if cover.is_unknown]
    missed = [aspect for aspect in team.uncovered if aspect not in unknown]
    _show_line(_labelled("Nobody on this team covers: ", missed), 2, "yellow")
    _show_line(_labelled("Nobody in the network covers: ", unknown), 2, "yellow")


def _show_outcome(response: pb.FormTeamResponse | pb.ReplaceMemberResponse) -> None:
    """The note of an impasse is the command's error, so only the choice of remedies is shown here."""
    if not response.HasField("impasse"):
        _show_note(response.note)
    elif len(response.impasse.remedies) > 1:
        _show_line("Any one of these would give a team:")
        for remedy in response.impasse.remedies:
            _show_line(remedy.description, 2, "green")


def _show_candidate(candidate: pb.Candidate, papers: int) -> None:
    proposers = _labelled("proposed by ", candidate.proposed_by)
    about = " · ".join(filter(None, [candidate.id, *candidate.organizations[:2], proposers]))
    _show_line(Text.assemble(f"{candidate.score:.2f}  ", (candidate.name, "bold"), (f"  {about}", "dim")), 2)
    _show_line(_labelled("covers ", candidate.covers), 8, "green")
    for paper in candidate.papers[:papers]:
        _show_line(f"“{paper.title or paper.id}”" + (f" ({paper.year})" if paper.year else ""), 8)
    if papers:
        _show_line("; ".join(map(_tie, sorted(candidate.ties, key=lambda tie: -tie.strength)[:3])), 8, "cyan")


def _tie(tie: pb.Tie) -> str:
    if not tie.papers:
        return f"knows {tie.person.name} through {tie.shared_collaborators[0].name}"
    latest = f" (latest {tie.last_year})" if tie.last_year else ""
    return f"{_papers(tie.papers)} with {tie.person.name}{latest}"


def _papers(count: int) -> str:
    return f"{count} paper{'s' * (count != 1)}"


def _labelled(label: str, items: Iterable[str]) -> str:
    """Empty without any items."""
    return (listed := ", ".join(items)) and label + listed


def _show_aspects(aspects: Iterable[str]) -> None:
    _show_line(_labelled("The task calls for: ", aspects))


def _show_heading(title: str, detail: str = "") -> None:
    _show_line(Text.assemble("\n", (title, "bold underline"), (detail, "dim")))


def _show_note(note: str) -> None:
    _show_line(note, style="yellow")


def _show_line(text: str | Text, indent: int = 0, style: str = "") -> None:
    """Prints nothing for no text. A control character in a name must not reach the terminal."""
    if line := Text.assemble(text, style=style):
        line.plain = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", line.plain)
        terminal().print(Padding(line, (0, 0, 0, indent), expand=False) if indent else line)
