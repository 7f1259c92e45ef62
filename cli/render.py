"""Answers, laid out for a terminal."""

from rich.padding import Padding
from rich.text import Text

from cli.output import terminal
from convene.v1 import convene_pb2 as pb


def show_teams(response: pb.FormTeamResponse) -> None:
    _show_heading(response)
    for number, team in enumerate(response.teams, 1):
        measures = (
            f"relevance {team.relevance:.2f}, coverage {team.coverage:.2f}, collaboration {team.collaboration:.2f}"
        )
        terminal().print(Text.assemble((f"\nTeam {number}", "bold underline"), (f"  {measures}", "dim")))
        for member in team.members:
            _show_candidate(member, papers=2 if number == 1 else 0)
        if team.uncovered:
            _show_line(f"Nobody on this team covers: {', '.join(team.uncovered)}", 2, "yellow")


def show_experts(response: pb.FindExpertsResponse) -> None:
    _show_heading(response)
    for expert in response.experts:
        _show_candidate(expert, papers=1)


def _show_heading(response: pb.FormTeamResponse | pb.FindExpertsResponse) -> None:
    if response.note:
        terminal().print(response.note)
    elif response.aspects:
        terminal().print(Text.assemble(("The task calls for: ", "dim"), ", ".join(response.aspects)))


def _show_candidate(candidate: pb.Candidate, papers: int) -> None:
    proposers = f"proposed by {', '.join(candidate.proposed_by)}" if candidate.proposed_by else ""
    about = " · ".join(filter(None, [candidate.id, *candidate.organizations[:1], proposers]))
    _show_line(Text.assemble(f"{candidate.score:.2f}  ", (candidate.name, "bold"), (f"  {about}", "dim")), 2)
    if candidate.covers:
        _show_line(f"covers {', '.join(candidate.covers)}", 8, "green")
    for paper in candidate.papers[:papers]:
        _show_line(f"“{paper.title or paper.id}”" + (f" ({paper.year})" if paper.year else ""), 8)
    if candidate.ties and papers:
        _show_line("; ".join(map(_tie, sorted(candidate.ties, key=lambda tie: -tie.strength)[:3])), 8, "cyan")


def _tie(tie: pb.Tie) -> str:
    if not tie.papers:
        return f"knows {tie.person.name} through {tie.shared_collaborators[0].name}"
    latest = f" (latest {tie.last_year})" if tie.last_year else ""
    return f"{tie.papers} paper{'s' * (tie.papers > 1)} with {tie.person.name}{latest}"


def _show_line(text: str | Text, indent: int, style: str = "") -> None:
    terminal().print(Padding(Text.assemble(text, style=style), (0, 0, 0, indent), expand=False))
