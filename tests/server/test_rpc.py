"""The gRPC contract: health, reflection, statuses, paging and batches."""

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_status import rpc_status

from cli.serving import serving
from convene.errors import ConveneError, InvalidInputError
from convene.v1 import batch_pb2, directory_pb2, directory_pb2_grpc
from convene.v1 import convene_pb2 as pb
from convene.v1.convene_pb2_grpc import ConveneServiceStub
from etl.demo import TASK, records
from server.service.access import Access

PEOPLE = sorted({author.id for record in records() for author in record.authors})


@pytest.fixture
def channel(address):
    with grpc.insecure_channel(address) as channel:
        yield channel


def detail(error, kind):
    found = kind()
    assert any(each.Unpack(found) for each in rpc_status.from_call(error).details)
    return found


def test_health_and_reflection(channel):
    names = {f"convene.v1.{name}Service" for name in ("Convene", "Directory", "Batch", "Admin")}
    for name in ("", *names):
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=name))
        assert answer.status == answer.SERVING
    assert names < set(ProtoReflectionDescriptorDatabase(channel).get_services())


@pytest.mark.parametrize(("kind", "option"), [("grpc", "port"), ("web", "web_port")])
def test_a_port_in_use_is_refused(institute, addresses, kind, option):
    port = int(getattr(addresses, kind).rpartition(":")[2])
    remedy = f"another --{option.replace('_', '-')}"
    with pytest.raises(ConveneError, match=remedy), serving(institute, Access(), **{option: port}):
        pass


@pytest.mark.parametrize(
    ("fields", "culprit"),
    [
        ({"size": -1}, "size"),
        ({"purpose": 99}, "purpose"),
        ({"spread": float("nan")}, "spread"),
        ({"weights": {"coverage": float("inf")}}, "weights.coverage"),
        ({"constraints": {"window": {"months": -3}}}, "constraints.window.months"),
    ],
)
def test_a_bad_field_is_named_in_the_details(channel, fields, culprit):
    with pytest.raises(grpc.RpcError) as caught:
        ConveneServiceStub(channel).FormTeam(pb.FormTeamRequest(task=TASK, **fields), metadata=[("x-request-id", "r1")])

    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert detail(caught.value, error_details_pb2.BadRequest).field_violations[0].field == culprit
    assert detail(caught.value, error_details_pb2.RequestInfo).request_id == "r1"


def test_a_long_message_still_arrives_as_its_status(client):
    with pytest.raises(InvalidInputError, match="no generator"):
        client.form_team(pb.FormTeamRequest(task=TASK, generator="語" * 20_000))


def test_pages_of_experts_join_up_to_the_whole_ranking(client):
    whole = [expert.id for expert in client.find_experts(pb.FindExpertsRequest(task=TASK, top=1000)).experts]
    request, paged = pb.FindExpertsRequest(task=TASK, top=17), []
    while not paged or request.page_token:
        page = client.find_experts(request)
        paged += [expert.id for expert in page.experts]
        request.page_token = page.next_page_token

    assert paged == whole
    assert len(whole) > 2 * 17


def test_a_page_token_serves_only_its_own_request(client, channel):
    token = client.find_experts(pb.FindExpertsRequest(task=TASK)).next_page_token
    with pytest.raises(InvalidInputError, match="page_token"):
        client.find_experts(pb.FindExpertsRequest(task="soil", page_token=token))
    with pytest.raises(grpc.RpcError, match="page_token"):
        directory_pb2_grpc.DirectoryServiceStub(channel).ListExperts(directory_pb2.ListExpertsRequest(page_token="x"))


def test_the_directory_lists_everyone_once(client):
    assert [listing.id for listing in client.list_experts(page_size=40)] == PEOPLE
    status = client.get_status()
    assert (status.experts, status.papers, status.models) == (len(PEOPLE), len(records()), "")


def test_a_batch_is_answered_in_order_and_outlives_a_failure(client):
    team = pb.FormTeamRequest(task=TASK, size=3)
    requests = [
        batch_pb2.AnswerBatchRequest(id="a", form_team=team),
        batch_pb2.AnswerBatchRequest(id="b", form_team={"task": TASK, "include": ["nobody-1"]}),
        batch_pb2.AnswerBatchRequest(id="c"),
        batch_pb2.AnswerBatchRequest(id="d", find_experts={"task": TASK, "top": 2}),
    ]
    answers = list(client.answer_batch(requests))

    assert [(answer.id, answer.failure.code) for answer in answers] == [("a", 0), ("b", 5), ("c", 3), ("d", 0)]
    assert answers[0].form_team == client.form_team(team)
    assert len(answers[3].find_experts.experts) == 2
