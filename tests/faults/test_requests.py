"""Whatever a request holds, it is answered or refused, and its text stays text."""

import re

import grpc
import pytest
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message_factory import GetMessageClass
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cli.answering import open_pipeline
from cli.serving import serving
from convene.client import AdminClient
from convene.errors import InvalidInputError
from convene.v1 import admin_pb2 as admin
from convene.v1 import convene_pb2 as pb
from convene.v1 import directory_pb2
from etl.demo import TASK
from etl.ingest import ingest
from server import limits
from server.service.access import Access
from tests.commands import ADMIN_TOKEN
from tests.faults.homes import INSTITUTE

Status = grpc.StatusCode
ACCEPTABLE = {Status.OK, Status.INVALID_ARGUMENT, Status.NOT_FOUND}
SYNTAX = [
    'O\'Neil "Q" \\ `x`',
    "'}) DETACH DELETE n // $ids {id}",
    "title:(a AND b~2^3) || [* TO *] /.*/",
    "=1+1 [bold]x[/] %s {0} <script>y</script>",
]
PEOPLE = sorted({author.id for paper in INSTITUTE[:5] for author in paper.authors})
ODD = st.sampled_from([*SYNTAX, "", " ", "\0", "\u202e\U0001f600", "x" * 9000, "\ufdfa " * 3000]) | st.text(max_size=12)
SCALARS = {
    FieldDescriptor.TYPE_BOOL: st.booleans(),
    FieldDescriptor.TYPE_ENUM: st.integers(0, 4),
    FieldDescriptor.TYPE_INT32: st.one_of(*[st.integers(0, 5)] * 4, st.sampled_from([-1, 50, 2020, 2**31 - 1])),
    FieldDescriptor.TYPE_DOUBLE: st.sampled_from([0, 1e-320, 0.5, 1, 1, 1000, -1, float("nan"), float("inf")]),
}
SENSIBLE = {
    "task": [TASK, "floods"],
    "skills": INSTITUTE[0].skills,
    "required_skills": INSTITUTE[0].skills,
    "organizations": INSTITUTE[0].authors[0].orgs,
    "exclude_organizations": INSTITUTE[0].authors[0].orgs,
    "generator": ["retrieval", "ptf"],
    "as_of": ["2020-01-01", "0001-01-01", "9999-12-31"],
    "papers": [paper.id for paper in INSTITUTE[:5]],
}
"""For each field, values that get past its checks and reach the code behind them. Most others name people."""
USUAL = {
    "task",
    "brief",
    "members",
    "leaving",
    "people",
    "applicants",
    "proposals",
    "id",
    "query",
    "records",
    "authors",
}
USUAL |= {"title", "person", "name", "keep", "others", "papers"}
METHODS = [
    method
    for module in (pb, directory_pb2, admin)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
    if "Refresh" not in method.name
]


def values(field):
    if field.message_type:
        one = messages(field.message_type)
    else:
        sensible = st.sampled_from(SENSIBLE.get(field.name, PEOPLE))
        one = SCALARS.get(field.type, st.integers(0, 5).flatmap(lambda chance: ODD if chance == 5 else sensible))
    return st.lists(one, min_size=1, max_size=3) if field.is_repeated else one


@st.composite
def messages(draw, kind):
    further = draw(st.sets(st.sampled_from(sorted(kind.fields_by_name) or [""]), max_size=3))
    return {field.name: draw(values(field)) for field in kind.fields if field.name in USUAL | further}


@pytest.fixture(scope="module")
def service(fresh_settings):
    with open_pipeline(settings := fresh_settings()) as pipeline:
        ingest(pipeline.database, settings, INSTITUTE)
        with (
            serving(pipeline, Access(admin_token=ADMIN_TOKEN)) as addresses,
            grpc.insecure_channel(addresses.grpc, [("grpc.enable_http_proxy", 0)]) as channel,
            AdminClient(addresses.grpc, token=ADMIN_TOKEN) as client,
        ):
            yield channel, client


def send(channel, method, content):
    call = channel.unary_unary(f"/{method.containing_service.full_name}/{method.name}")
    try:
        call(content, metadata=[("authorization", f"Bearer {ADMIN_TOKEN}")], timeout=120)
    except grpc.RpcError as error:
        return error.code(), error.details()
    return Status.OK, ""


@pytest.mark.parametrize("text", SYNTAX)
def test_syntax_stays_text(service, text):
    _, client = service
    name = " ".join(re.sub(r"[\\{}]", "", f"Ann {text}").split())  # Those three are LaTeX in a name.
    author = {"id": text, "name": name, "organizations": [text]}
    record = admin.Record(id=text, title=f"Quokkas {text}", skills=[text], authors=[author])
    before = client.get_status()
    client.upsert_records(admin.UpsertRecordsRequest(source=text, records=[record]))

    (member,) = client.form_team(pb.FormTeamRequest(task=record.title, size=1, include=[text])).teams[0].members
    assert (member.id, member.name, member.papers[0].title) == (text, name, record.title)
    assert [each.id for each in client.find_people(pb.FindPeopleRequest(query=text)).people] == [text]
    client.drop_source(admin.DropSourceRequest(source=text))
    assert client.get_status() == before


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"task": "floods " * 4_000_000}, "length of the task"),
        ({"size": limits.TEAM_SIZE + 1}, "size"),
        ({"skills": ["a"] * 1_000_000}, "number of skills"),
        ({"include": ["a"] * 1_000_000}, "number of people"),
        ({"exclude": [f"a{n}" for n in range(200_000)]}, "number of people"),
        ({"exclude": ["a" * 10_000_000]}, "length of a"),
        ({"constraints": {"independent_of": [f"a{n}" for n in range(200_000)]}}, "number of people"),
        ({"constraints": {"required_skills": ["a"] * 1_000_000}}, "number of"),
        ({"constraints": {"organizations": ["a" * 10_000_000]}}, "length of a"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_request_past_a_limit_is_refused_by_name(service, fields, cause):
    with pytest.raises(InvalidInputError, match=cause):
        service[1].form_team(pb.FormTeamRequest(**{"task": TASK} | fields))


@pytest.mark.parametrize("long", ["x" * 20_000, "University of " + "\u6f22 " * 10_000], ids=["a word", "words"])
def test_a_text_too_long_for_a_key_of_neo4j_does_not_fail_the_load(service, long):
    _, client = service
    author = {"id": "long", "name": long, "organizations": [long]}
    record = admin.Record(id="long", title=long, venue=long, skills=[long], authors=[author])
    assert client.upsert_records(admin.UpsertRecordsRequest(source="long", records=[record])).changes.added == 1
    texts = {"values": [long + "s"]}
    with pytest.raises(InvalidInputError, match="Shorten"):
        client.edit_person(admin.EditPersonRequest(id="long", name=long))
    client.edit_person(admin.EditPersonRequest(id="long", organizations=texts, skills=texts))
    client.drop_source(admin.DropSourceRequest(source="long"))


def test_a_message_past_the_limit_or_in_no_format_is_refused(service):
    channel, client = service
    assert send(channel, METHODS[0], bytes(33 * 2**20))[0] is Status.RESOURCE_EXHAUSTED
    for content in (b"\x0a\xff", b"\x0a\x01\xff", b"\x7b" * 100_000):
        assert send(channel, METHODS[0], content)[0] is not Status.OK
    assert client.get_status().papers


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_any_request_is_answered_or_refused(service, method, request):
    """The admin calls stand last, since they change the network."""
    examples = 10 if method.containing_service.name == "AdminService" else 40

    @settings(max_examples=examples * request.config.getoption("--kill-points"), suppress_health_check=HealthCheck)
    @given(messages(method.input_type))
    def check(fields):
        status, message = send(service[0], method, GetMessageClass(method.input_type)(**fields).SerializeToString())
        assert status in ACCEPTABLE or (status is Status.FAILED_PRECONDITION and "Neo4j" not in message), message

    check()
