"""Options that several commands share."""

import inspect
import re
import sys
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from convene.errors import InvalidInputError

if TYPE_CHECKING:
    from convene.v1 import convene_pb2 as pb

Result = TypeVar("Result")
LARGEST = 1_000_000
"""Keeps a number within what a message can carry. The pipeline has the real limits."""


def takes(**groups: Callable[..., object]) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Replaces each named parameter with the options of the function that makes its value."""

    def decorate(command: Callable[..., Result]) -> Callable[..., Result]:
        options = {name: inspect.signature(make).parameters for name, make in groups.items()}

        @wraps(command)
        def run(**given: object) -> Result:
            made = {name: make(**{key: given.pop(key) for key in options[name]}) for name, make in groups.items()}
            return command(**given, **made)

        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for parameter in options.get(name, {name: own}).values()
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _repeatable(name: str, metavar: str, help: str, panel: str | None = None) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{help} Repeatable.", rich_help_panel=panel)


def people(name: str, help: str, panel: str | None = None) -> Any:
    return _repeatable(name, "PERSON", f"{help} By id, ORCID or name.", panel)


def number(help: str, panel: str | None = None, least: int = 1) -> Any:
    return typer.Option(min=least, max=LARGEST, metavar="N", help=help, rich_help_panel=panel)


Texts = list[str] | None
TaskText = Annotated[
    str,
    typer.Argument(
        metavar="TEXT",
        help="The task, from one sentence to an abstract, or - to read it from standard input.",
        callback=lambda text: sys.stdin.read() if text == "-" else text,
        show_default=False,
    ),
]
Skills = Annotated[Texts, _repeatable("--skill", "TEXT", "Expertise to cover.")]
GeneratorName = Annotated[str, typer.Option(help="retrieval, ptf or rag: that generator alone, not reranked.")]
Spread = Annotated[float, typer.Option(min=0, max=1, help="How far to favour equally suited people with fewer works.")]
Excluded = Annotated[Texts, people("--exclude", "Leave this person out.")]
WHO, MAKEUP = "Who is eligible", "The team as a whole"


class Purpose(StrEnum):
    PROJECT = "project"
    PANEL = "panel"
    BRIDGE = "bridge"


def window(
    conflict_months: Annotated[int | None, number("How far back conflicts reach. 48 by default.", WHO, 0)] = None,
    as_of: Annotated[str, typer.Option(metavar="DATE", help="Count back from this day.", rich_help_panel=WHO)] = "",
) -> "pb.ConflictWindow":
    from convene.v1.convene_pb2 import ConflictWindow

    return ConflictWindow(months=conflict_months, as_of=as_of)


@takes(window=window)
def eligibility(
    *,
    independent_of: Annotated[Texts, people("--independent-of", "Nobody in conflict with them.", WHO)] = None,
    window: "pb.ConflictWindow",
    active_since: Annotated[int | None, number("Only people with a work from this year or later.", WHO)] = None,
    organizations: Annotated[Texts, _repeatable("--organization", "NAME", "Only people from there.", WHO)] = None,
    elsewhere: Annotated[Texts, _repeatable("--exclude-organization", "NAME", "Nobody from there.", WHO)] = None,
    allow_unavailable: Annotated[bool, typer.Option("--allow-unavailable", rich_help_panel=WHO)] = False,
) -> "pb.Constraints":
    from convene.v1.convene_pb2 import Constraints

    return Constraints(
        independent_of=independent_of,
        window=window if window.ListFields() else None,
        active_since=active_since or 0,
        organizations=organizations,
        exclude_organizations=elsewhere,
        allow_unavailable=allow_unavailable,
    )


@takes(eligible=eligibility)
def constraints(
    eligible: "pb.Constraints",
    required_skills: Annotated[Texts, _repeatable("--require", "SKILL", "Some member must cover it.", MAKEUP)] = None,
    max_per_organization: Annotated[int | None, number("At most so many from one. 1 on a panel.", MAKEUP)] = None,
    min_organizations: Annotated[int | None, number("Members from so many organizations.", MAKEUP, 0)] = None,
    min_senior: Annotated[int | None, number("Members with ten years of work or more.", MAKEUP, 0)] = None,
    min_early_career: Annotated[int | None, number("Members who began in the last five years.", MAKEUP, 0)] = None,
    allow_coauthors: Annotated[
        bool, typer.Option("--allow-coauthors", help="Recent co-authors may share a panel.", rich_help_panel=MAKEUP)
    ] = False,
) -> "pb.Constraints":
    from convene.v1.convene_pb2 import Constraints

    eligible.MergeFrom(
        Constraints(
            required_skills=required_skills,
            max_per_organization=max_per_organization or 0,
            min_organizations=min_organizations or 0,
            min_senior=min_senior or 0,
            min_early_career=min_early_career or 0,
            allow_coauthors=allow_coauthors,
        )
    )
    return eligible


@takes(constraints=constraints)
def brief(
    *,
    text: TaskText = "",
    skills: Skills = None,
    size: Annotated[str, typer.Option(metavar="N|N-M", help="Members, or a range. By default Convene chooses.")] = "",
    include: Annotated[Texts, people("--include", "Must be on the team.")] = None,
    exclude: Excluded = None,
    purpose: Annotated[Purpose, typer.Option(case_sensitive=False, help="Which ties are wanted.")] = Purpose.PROJECT,
    weights: Annotated[Texts, _repeatable("--weight", "MEASURE=N", "Of relevance, coverage or connection.")] = None,
    spread: Spread = 0,
    generator: GeneratorName = "",
    constraints: "pb.Constraints",
) -> "pb.FormTeamRequest":
    from convene.v1 import convene_pb2 as pb

    if not (sizes := re.fullmatch(r"(?:([1-9]\d{0,5})(?:\s*(?:-|\u2013|\.\.|to)\s*([1-9]\d{0,5}))?)?", size.strip())):
        raise InvalidInputError(f"--size takes a number from 1 or a range, such as 4 or 3-5, and not {size!r}.")
    return pb.FormTeamRequest(
        task=text,
        skills=skills,
        size=int(sizes[1] or 0),
        max_size=int(sizes[2] or 0),
        include=include,
        exclude=exclude,
        purpose=pb.Purpose.Value(f"PURPOSE_{purpose.name}"),
        weights=pb.Weights(**dict(map(_weight, weights or ()))),
        spread=spread,
        generator=generator,
        constraints=constraints,
    )


def _weight(text: str) -> tuple[str, float]:
    if not (match := re.fullmatch(r"(relevance|coverage|connection)\s*=\s*(\d+\.?\d*|\.\d+)", text.strip().lower())):
        raise InvalidInputError(f"--weight takes relevance, coverage or connection, as in coverage=2, not {text!r}.")
    return match[1], float(match[2])


def column_mapping(columns: Texts) -> dict[str, str]:
    if wrong := next((column for column in columns or () if "=" not in column), None):
        raise InvalidInputError(f"--column takes FIELD=HEADER, such as title='Project name', and not {wrong!r}.")
    return dict(column.split("=", 1) for column in columns or ())
