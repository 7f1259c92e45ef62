"""Times the joint assignment of panels, on the network in CONVENE_HOME, and checks the result against CheckConflicts.

python -m bench.panels --proposals 500 --reviewers 5000

The proposals are the network's latest papers, with their authors as applicants. The reviewers are its most published.
"""

import time

import typer

from cli.answering import open_pipeline
from convene.settings import Settings
from convene.v1 import convene_pb2 as pb
from graph import lookup

LATEST = """
MATCH (paper:Paper) WHERE paper.abstract IS NOT NULL AND paper.year IS NOT NULL
WITH paper ORDER BY paper.year DESC, paper.id LIMIT $count
RETURN paper.id AS id, paper.abstract AS task, paper.year AS year,
    [(author)-[:AUTHORED]->(paper) | author.id] AS applicants
"""


def main(proposals: int = 500, reviewers: int = 5000, size: int = 3, max_load: int = 3) -> None:
    with open_pipeline(Settings.from_environment()) as pipeline:
        papers = [row.data() for row in pipeline.database.read(LATEST, count=proposals)]
        window = pb.ConflictWindow(as_of=f"{papers[0]['year']}-12-31")
        request = pb.AssignPanelsRequest(
            proposals=[pb.Proposal(id=one["id"], task=one["task"], applicants=one["applicants"]) for one in papers],
            reviewers=[pb.Reviewer(person=id) for id in lookup.everyone(pipeline.database)[:reviewers]],
            size=size,
            max_load=max_load,
            constraints=pb.Constraints(window=window),
        )
        started, processor = time.perf_counter(), time.process_time()
        response = pipeline.assign_panels(request)
        print(
            f"{time.perf_counter() - started:.1f} s, with {time.process_time() - processor:.1f} s of CPU outside Neo4j"
        )

        conflicts = 0
        for proposal, panel in zip(request.proposals, response.panels, strict=True):
            members = [member.id for member in panel.members]
            for applicants in (proposal.applicants, []) if len(members) > 1 else ():
                check = pb.CheckConflictsRequest(applicants=applicants, people=members, window=window)
                conflicts += len(pipeline.check_conflicts(check).conflicts)
        print(
            f"{len(response.panels)} panels, {len(response.loads)} seated, {response.empty_seats} empty seats, "
            f"highest load {len(response.loads[0].proposals)}, {conflicts} conflicts"
        )


if __name__ == "__main__":
    typer.run(main)
