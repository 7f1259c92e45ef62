"""One full training on the demo network, with a short recipe, and what must hold of its models."""

import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from convene.errors import ConveneError
from convene.records import Author, Record
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK, records
from etl.ingest import ingest
from ml.generator import Task, Wishes
from ml.models.briefing import prompt_of
from ml.training.recipe import recipe_for
from ml.training.reranking import past_ties
from server.enquiry import Enquiry
from server.library import Library
from server.training import retrain_if_due, train

CPU = recipe_for(quick=False, has_gpu=False)
SHORT = replace(CPU, requests=200, writing=replace(CPU.writing, requests=48, epochs=1, layers=1, tunes_encoder=True))
UNTRAINED = replace(recipe_for(quick=True, has_gpu=False), requests=20, encoder_epochs=1, reranker_epochs=0)


@pytest.fixture(scope="module")
def library(institute):
    assert train(institute.library, SHORT, force=True).is_published
    return institute.library


def test_training_ties_equal_those_of_the_graph(library):
    ranker = library.ranker()
    ids = list(ranker.corpus.members.labels)
    from_graph = Enquiry(library.database).ties(ids)
    from_arrays = past_ties(ranker.retriever.whole_history, np.arange(len(ids)))
    assert from_graph.papers.sum() > 0
    np.testing.assert_allclose(from_arrays, from_graph, atol=1e-4)


@pytest.mark.parametrize("name", ["retrieval", "ptf", "rag"])
@pytest.mark.parametrize("form", ["abstract", "skills"])
def test_each_generator_finds_the_members_of_a_known_project(library, name, form):
    ranker, project = library.ranker(), records()[200]
    task = Task(project.abstract) if form == "abstract" else Task("", tuple(project.skills))
    chances = ranker.generators[name].propose(ranker.match(task)).probabilities
    assert 0 <= chances.amounts.min() <= chances.amounts.max() <= 1.0001
    assert {author.id for author in project.authors} & set(ranker.corpus.members.labels[chances.best(5)])


@pytest.mark.parametrize("name", ["ptf", "rag"])
def test_decoding_obeys_its_constraints(library, name):
    ranker = library.ranker()
    generator, match = ranker.generators[name], ranker.match(Task(TASK))
    everyone = np.arange(len(ranker.corpus.members.labels))
    order = np.argsort(-generator.propose(match).probabilities.at(everyone)).tolist()
    teams = generator.write(match, Wishes(teams=3, size=5, include=(order[-1],), exclude=tuple(order[:2])))
    assert len({frozenset(team) for team in teams}) == 3
    for team in teams:
        assert len(set(team)) == 5
        assert team[0] == order[-1]
        assert set(team) <= set(order[2:])


def test_the_prompt_holds_stated_or_inferred_expertise(library):
    ranker, project = library.ranker(), records()[200]
    assert prompt_of(ranker.match(Task("floods", ("a", "b")))) == "Queries: a, b. Context: floods"
    inferred = prompt_of(ranker.match(Task(project.abstract))).partition(". Context")[0]
    assert project.skills[0].lower() in inferred.lower()


def test_an_answer_names_its_generators_and_past_teams(library, client):
    response = client.form_team(pb.FormTeamRequest(task=TASK))
    assert {name for one in response.teams[0].members for name in one.proposed_by} == {"retrieval", "ptf", "rag"}
    assert all(past.paper.title and past.members[0].name for past in response.past_teams)
    assert len(response.past_teams) == 5


def test_a_reranked_score_does_not_depend_on_who_else_is_asked_about(library, client):
    second = client.find_experts(pb.FindExpertsRequest(task=TASK)).experts[1]
    everyone = client.find_experts(pb.FindExpertsRequest(task=TASK, among=library.corpus().members.labels)).experts
    assert (everyone[1].id, everyone[1].score) == (second.id, pytest.approx(second.score, abs=1e-5))


def test_a_generator_writes_its_own_distinct_teams(library, client):
    teams = client.form_team(pb.FormTeamRequest(task=TASK, generator="ptf", size=3, include=["demo-149"])).teams
    assert len({frozenset(one.id for one in team.members) for team in teams}) == 3
    assert all("demo-149" in [one.id for one in team.members] for team in teams)


def test_a_worse_model_does_not_replace_the_one_in_service(library):
    before = library.models.current()
    assert not train(library, UNTRAINED).is_published
    assert library.models.current() == before


def test_a_bundle_names_nobody(library):
    files = [path for path in library.models.current().rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".onnx", ".safetensors", ".txt"}
    assert not any(b"demo-0" in path.read_bytes() for path in files)


def test_a_newcomer_is_proposed_without_training(library, client):
    abstract = "Flood maps from satellite images, by segmentation of radar scenes with a neural network."
    paper = Record("new", [Author("Nova Newcomer", "newcomer")], "Mapping floods from orbit", abstract, 2025)
    ingest(library.database, library.settings, [paper])
    library.sync()
    client.get_status()
    assert not retrain_if_due(library.database, library.settings)
    for generator in ("", "retrieval", "ptf", "rag"):
        experts = client.find_experts(pb.FindExpertsRequest(task=abstract, generator=generator)).experts
        assert "newcomer" in [expert.id for expert in experts], generator


def test_every_replica_takes_a_new_bundle(library):
    replicas = [library, Library(library.database, library.settings)]
    assert all("ptf" in replica.ranker().generators for replica in replicas)
    train(library, UNTRAINED, force=True)
    assert not any("ptf" in replica.ranker().generators for replica in replicas)


@pytest.mark.parametrize(("change", "cause"), [({"format": 99}, "newer Convene"), ({"seed": None}, "damaged")])
def test_an_unusable_bundle_names_its_cause(library, change, cause):
    path = library.models.current() / "manifest.json"
    whole = path.read_bytes()
    path.write_text(json.dumps(msgspec.json.decode(whole) | change))
    try:
        with pytest.raises(ConveneError, match=cause):
            library.manifest(library.corpus())
    finally:
        path.write_bytes(whole)
