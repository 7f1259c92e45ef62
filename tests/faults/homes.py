"""A home with a Neo4j of its own, and what a user can see of it."""

import json
import shutil
import sys
from pathlib import Path

from cli.answering import open_pipeline
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK, records
from graph.database import connect
from tests import commands
from tests.etl.networks import picture, wipe
from tests.waiting import eventually

PAPERS = """
MATCH (paper:Paper)
RETURN paper.id, properties(paper), COLLECT {
    MATCH (paper)-[link]-(other) RETURN [type(link), coalesce(other.id, other.key), toString(link.position)] AS end
    ORDER BY end
}
"""
INSTITUTE = records()[:120]
"""Enough of the demo to train on."""
EXPERTS = pb.FindExpertsRequest(task=TASK, top=20)


def write_records(path, records):
    def line(record):
        authors = [{"id": each.id, "name": each.name, "org": each.orgs} for each in record.authors]
        fields = {field: getattr(record, field) for field in ("id", "title", "abstract", "year", "venue", "skills")}
        return json.dumps(fields | {"authors": authors}) + "\n"

    path.write_text("".join(map(line, records)))
    return path


class Home:
    def __init__(self, settings):
        self.settings, self.folder = settings, settings.home

    def run(self, *arguments, **options):
        return commands.run(self.settings, *arguments, **options)

    def ask(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def refusal(self, *arguments, **options):
        """The one line with which a command fails."""
        result = self.run(*arguments, check=False, **options)
        assert result.returncode == 1, result.stdout + result.stderr
        (message,) = result.stderr.splitlines()
        return message

    def run_doomed(self, arguments, step="never", victim="convene"):
        """The result, and the steps that the command took."""
        log = self.folder.with_name("steps")
        program = [sys.executable, "-P", Path(__file__).with_name("doomed.py"), log, step, victim]
        return self.run(*arguments, program=program, check=step == "never"), log.read_text().splitlines()

    def empty(self):
        with connect(self.settings) as database:
            wipe(database)
        for path in self.folder.iterdir():
            if path.name != "neo4j":
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def picture(self):
        with connect(self.settings) as database:
            return picture(database)

    def papers(self):
        with connect(self.settings) as database:
            eventually(lambda: len(database.read("SHOW TRANSACTIONS")) == 1)  # A killed command's last commit.
            return {id: rest for id, *rest in database.read(PAPERS)}

    def ranking(self):
        """By this process, as a command would open the home afresh."""
        with open_pipeline(self.settings) as pipeline:
            return scores(pipeline.find_experts(EXPERTS))


def scores(response):
    return [(expert.id, round(expert.score, 4)) for expert in response.experts]
