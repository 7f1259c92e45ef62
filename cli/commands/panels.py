from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options
from cli.asking import ask
from cli.options import Texts, number, people, takes
from cli.output import AsJson

if TYPE_CHECKING:
    from convene.client import Client
    from convene.v1.convene_pb2 import AssignPanelsResponse, ConflictWindow, Constraints
    from server.pipeline import Pipeline

app = typer.Typer()


@app.command()
@takes(window=options.window)
def conflicts(
    *,
    persons: Annotated[Texts, typer.Argument(metavar="[PERSON]...", help="Whom to check. By default, all.")] = None,
    applicants: Annotated[Texts, people("--applicant", "Without any, checks the people against one another.")] = None,
    window: "ConflictWindow",
    as_json: AsJson = False,
) -> None:
    """Find conflicts of interest, with the path behind each."""
    from convene.v1.convene_pb2 import CheckConflictsRequest

    request = CheckConflictsRequest(applicants=applicants, people=persons, window=window)
    ask(lambda service: service.check_conflicts(request), as_json)


@app.command()
@takes(constraints=options.constraints)
def assign(
    *,
    proposals: Annotated[Path, typer.Argument(help="A CSV or Excel file of proposals.", exists=True, dir_okay=False)],
    out: Annotated[Path | None, typer.Option(help="Write the panels to this .csv or .xlsx.", dir_okay=False)] = None,
    size: Annotated[int, number("The seats of each panel.")] = 3,
    max_load: Annotated[int, number("The most panels for one person.")] = 5,
    reviewers: Annotated[
        Path | None, typer.Option(help="A CSV or Excel file of the people to choose from.", exists=True, dir_okay=False)
    ] = None,
    column: Annotated[Texts, typer.Option(metavar="FIELD=HEADER", help="Map a column of the proposals.")] = None,
    spread: options.Spread = 0,
    constraints: "Constraints",
    as_json: AsJson = False,
) -> None:
    """Seat a review panel for each proposal of a spreadsheet, under a cap on each person's load."""
    from cli import sheets
    from convene.progress import console
    from convene.v1.convene_pb2 import AssignPanelsRequest

    if out:
        sheets.check_destination(out, inputs=[proposals, reviewers or proposals])
    request = AssignPanelsRequest(
        proposals=sheets.read_proposals(proposals, options.column_mapping(column)),
        reviewers=sheets.read_reviewers(reviewers) if reviewers else (),
        size=size,
        max_load=max_load,
        spread=spread,
        constraints=constraints,
    )

    def assign_and_save(service: "Pipeline | Client") -> "AssignPanelsResponse":
        response = service.assign_panels(request)
        if out:
            sheets.write_panels(response, out)
            console.print(f"Wrote {out}.")
        return response

    ask(assign_and_save, as_json)
