"""Each target against its peer."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from bench import loading, peers
from bench.networks import FULL, QUICK, UNTRAINED, Network, yardstick
from bench.report import Breakdown, Load, Report, Target
from bench.servers import convene
from bench.timing import in_turns, milliseconds, percentile, rate
from convene.progress import console
from convene.settings import Settings
from graph.database import connect
from graph.managed.server import ManagedServer
from server.teams.neighbourhood import Neighbourhood

CLIENTS = 16
CANDIDATES = 200
STOCK_TASKS = 7
GIGABYTES = 16.0


class UntrainedError(Exception):
    """A part needs a state of training that the network does not have."""


def team(network: Network) -> Iterator[Target]:
    from bench import generators

    server, tasks = network.server(_needed(network, FULL)), network.tasks(300)
    ours = milliseconds(server.form_team, tasks)
    work = f"FormTeam on {network.name}, fully trained"
    for peer, is_whole in ("the same cut T5", False), ("the whole T5-small", True):
        stock = median(generators.stock_answers(server.settings, tasks[:STOCK_TASKS], is_whole))
        yield Target(work, median(ours), f"`generate`, {peer}", stock, "ms", 10, "faster")
    yield Target("its p99", percentile(ours, 99), "its median", median(ours), "ms", 3, "at most")


def experts(network: Network) -> Iterator[Target]:
    server = network.server(UNTRAINED)
    with connect(server.settings) as database, peers.full_text_index(database):
        voting = partial(peers.voting, database)
        milliseconds(voting, network.tasks(500))
        ours, theirs = map(median, in_turns([server.find_experts, voting], network.tasks(300)))
    yield Target(f"FindExperts on {network.name}, untrained", ours, "full-text voting", theirs, "ms", 2, "faster")


def batch(network: Network) -> Iterator[Target]:
    settings, tasks = network.home(_needed(network, QUICK)), network.split / "tasks.jsonl"
    network.server(UNTRAINED)  # Neo4j is as warm as for the other parts.
    with tempfile.TemporaryDirectory() as folder:
        (taken,) = milliseconds(partial(convene, settings, "batch", tasks, "--out"), [out := Path(folder, "run")])
        ours = taken / len(out.read_bytes().splitlines())
        (theirs,) = re.findall(r"([\d.]+) ms a task", yardstick("peer", network.split))
        console.print(yardstick("score", network.split, out))
    work = f"`convene batch` on {network.name} after `train --quick`, a task"
    yield Target(work, ours, "BM25 look-up", float(theirs), "ms", 5, "at most")


def ties(network: Network) -> Iterator[Target]:
    server = network.server(UNTRAINED)
    pools = [[one.id for one in server.find_experts(task, CANDIDATES).experts] for task in network.tasks(60)]
    with connect(server.settings) as database:
        ways = (lambda ids: Neighbourhood(database, ids).closeness, partial(peers.patterns, database))
        in_turns(ways, pools[: len(pools) // 3])
        ours, theirs = map(median, in_turns(ways, pools[len(pools) // 3 :]))
    work = f"ties and shared collaborators among {CANDIDATES} on {network.name}"
    yield Target(work, ours, "pattern queries", theirs, "ms", 5, "faster")


def clients(network: Network) -> Iterator[Target]:
    for state in network.states():
        form_team = network.server(state).form_team
        one, many = rate(form_team, network.tasks(120), 1), rate(form_team, network.tasks(300), CLIENTS)
        work = f"FormTeam for {CLIENTS} clients on {network.name}, {state}"
        yield Target(work, many, "one client", one, "a second", 1.5, "at least")


def shell(network: Network) -> Iterator[Target]:
    server = network.server(UNTRAINED)
    ways = [partial(convene, server.settings, "team"), partial(peers.bare_client, server)]
    ours, theirs = map(median, in_turns(ways, network.tasks(20)))
    yield Target(f"`convene team` on {network.name}, untrained", ours, "a bare client", theirs, "ms", 2, "at most")


def memory(network: Network) -> Iterator[Target]:
    held = network.memory(network.states()[-1]) / 2**30
    yield Target(f"serving {network.name}", held, "the limit", GIGABYTES, "GB", 1, "at most")


def training(network: Network) -> Iterator[Target]:
    from bench import generators

    ours, stock = generators.training_rates(network.home(_needed(network, FULL)))
    yield Target(f"training PTF on {network.name}", ours, "the stock loop", stock, "a second", 2, "at least")


def first_load(network: Network) -> Iterator[Load]:
    with tempfile.TemporaryDirectory() as folder, network.history().open("rb") as lines:
        settings = replace(Settings.from_environment(), home=Path(folder).resolve())
        try:
            cost = loading.load(network.history(), settings.home)
        finally:
            ManagedServer(settings).stop()
        yield Load(network.name, sum(1 for _ in lines), cost.wall_s, cost.peak_bytes / 2**30)


def ingest(network: Network) -> Iterator[Target]:
    seconds = loading.measure(network.history())
    work = f"a first `ingest` of {network.name}"
    yield Target(work, seconds["first_load_s"], "batched `MERGE`", seconds["peer_s"], "s", 2, "faster")


def growth(report: Report) -> Iterator[Target]:
    """A million papers against ACL, where the run has measured both."""
    answers = {(one.network, one.state, one.request): one.median for one in report.of(Breakdown)}
    for (network, state, request), taken in answers.items():
        if network == "million" and (base := answers.get(("acl", state, request))):
            yield Target(f"{request} on million, {state}", taken, "on acl", base, "ms", 2, "at most")
    loads = {load.network: load for load in report.of(Load)}
    if {"million", "acl"} <= loads.keys():
        large, small = (1000 * loads[name].seconds / loads[name].papers for name in ("million", "acl"))
        yield Target("loading million, a paper", large, "on acl", small, "ms", 1.5, "at most")
        yield Target("loading million", loads["million"].gigabytes, "the limit", GIGABYTES, "GB", 1, "at most")


def _needed(network: Network, state: str) -> str:
    if state not in network.states():
        raise UntrainedError(f"there is no {state} state. Pass --train.")
    return state
