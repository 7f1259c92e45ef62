"""What a team would write first, with Neo4j and gRPC alone. Its T5 and loading peers have files of their own."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bench.servers import Server, environment
from graph.database import Database

INDEX = """
CREATE FULLTEXT INDEX bench_papers IF NOT EXISTS FOR (paper:Paper) ON EACH [paper.title, paper.abstract]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}
"""
INDEXING_SECONDS = 3600
MOST_WORDS = 500
"""Lucene takes 1,024 clauses, and each word makes one for each field."""

VOTING = """
CALL db.index.fulltext.queryNodes('bench_papers', $words, {limit: 200}) YIELD node, score
MATCH (expert)-[:AUTHORED]->(node)
WITH expert, sum(score ^ 8) AS votes ORDER BY votes DESC LIMIT 10
RETURN expert.id, expert.name, votes
"""

TIES = """
MATCH (first:Expert)-[tie:COAUTHORED]->(second:Expert) WHERE first.id IN $ids AND second.id IN $ids
RETURN first.id, second.id, tie.papers, tie.strength, tie.lastYear
"""

SHARED_COLLABORATORS = """
MATCH (first:Expert)-[:COAUTHORED]-(middle)-[:COAUTHORED]-(second:Expert)
WHERE first.id IN $ids AND second.id IN $ids AND first.id < second.id
WITH first, second, count(middle) AS shared
RETURN collect(first.id), collect(second.id), collect(shared)
"""

BARE_CLIENT = """
import sys, grpc
from convene.v1 import convene_pb2, convene_pb2_grpc
with grpc.insecure_channel(sys.argv[1]) as channel:
    print(convene_pb2_grpc.ConveneServiceStub(channel).FormTeam(convene_pb2.FormTeamRequest(task=sys.argv[2])))
"""


@contextmanager
def full_text_index(database: Database) -> Iterator[None]:
    database.write(INDEX)
    try:
        database.read("CALL db.awaitIndexes($seconds)", seconds=INDEXING_SECONDS)
        yield
    finally:
        database.write("DROP INDEX bench_papers")


def voting(database: Database, task: str) -> object:
    """The 200 nearest papers vote for their authors, as in the yardstick."""
    words = list(dict.fromkeys(re.findall(r"\w+", task.lower())))
    return database.read(VOTING, words=" ".join(words[:MOST_WORDS]))


def patterns(database: Database, ids: list[str]) -> object:
    return database.read(TIES, ids=ids), database.read(SHARED_COLLABORATORS, ids=ids)


def bare_client(server: Server, task: str) -> None:
    command = [sys.executable, "-c", BARE_CLIENT, server.address, task]
    subprocess.run(command, env=environment(server.settings), check=True, stdout=subprocess.DEVNULL)
