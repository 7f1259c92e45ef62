"""Who may call, over gRPC and over HTTP."""

import json
import ssl

import grpc
import httpx
import pytest
import trustme

from cli.answering import answering
from cli.serving import serving
from convene.client import AdminClient, Client
from convene.errors import ConveneError, InvalidInputError, UnavailableError
from convene.v1 import admin_pb2
from convene.v1 import convene_pb2 as pb
from server.service.access import Access, Tls
from server.service.front import ADMIN, SERVICES

READER, ADMINISTRATOR = "reader-token-0123456789", "admin-token-0123456789"
FIND = "/convene.v1.ConveneService/FindExperts"
FLOODS = {"task": "flood forecasting"}


@pytest.fixture(scope="module")
def guarded(institute):
    with serving(institute, Access(reader_token=READER, admin_token=ADMINISTRATOR)) as addresses:
        yield addresses


def status(address, method, token=""):
    """Of an empty request. On the wire, a stream of one message is the same as a single one."""
    with grpc.insecure_channel(address) as channel:
        call = channel.stream_stream(f"/{method.containing_service.full_name}/{method.name}")
        answers = call(iter([b""]), metadata=[("authorization", f"Bearer {token}")] if token else [])
        return answers.code().name if answers.exception() else "OK"


@pytest.mark.parametrize(
    ("fields", "remedy"),
    [
        ({"host": "0.0.0.0"}, "CONVENE_READER_TOKEN"),
        ({"host": ""}, "CONVENE_READER_TOKEN"),
        ({"host": "::", "admin_token": ADMINISTRATOR, "behind_proxy": True}, "CONVENE_READER_TOKEN"),
        ({"behind_proxy": True}, "CONVENE_READER_TOKEN"),
        ({"host": "0.0.0.0", "reader_token": READER}, "CONVENE_TLS_CERTIFICATE"),
        ({"reader_token": READER, "admin_token": READER}, "are the same"),
        ({"admin_token": "secret"}, "16 or more"),
        ({"tls": Tls(__file__, __file__)}, "PEM"),
    ],
)
def test_unsafe_settings_are_refused(fields, remedy):
    with pytest.raises(InvalidInputError, match=remedy):
        Access(**fields)


def test_a_proxy_stands_in_for_tls_only_when_that_is_said(monkeypatch):
    monkeypatch.setenv("CONVENE_READER_TOKEN", READER)
    monkeypatch.setenv("CONVENE_BEHIND_PROXY", "true")
    assert READER not in repr(Access.from_environment("0.0.0.0"))
    monkeypatch.setenv("CONVENE_BEHIND_PROXY", "false")
    with pytest.raises(InvalidInputError, match="unencrypted"):
        Access.from_environment("0.0.0.0")


def test_every_call_needs_its_token(guarded):
    for method in (method for service in SERVICES for method in service.methods):
        assert status(guarded.grpc, method) == status(guarded.grpc, method, READER + "x") == "UNAUTHENTICATED"
    assert {status(guarded.grpc, method, READER) for method in ADMIN.methods} == {"PERMISSION_DENIED"}
    for token in (READER, ADMINISTRATOR):
        with Client(guarded.grpc, token=token) as client:
            assert client.find_experts(pb.FindExpertsRequest(**FLOODS)).experts


def test_by_default_nobody_may_change_the_network(address):
    assert {status(address, method) for method in ADMIN.methods} == {"PERMISSION_DENIED"}


def test_admin_calls_need_their_token_on_loopback_too(institute):
    with serving(institute, Access(admin_token=ADMINISTRATOR)) as addresses, AdminClient(addresses.grpc) as client:
        assert client.get_status().experts
        with pytest.raises(ConveneError, match="token is needed"):
            client.forget_person(admin_pb2.ForgetPersonRequest(id="demo-001"))


def test_http_follows_the_same_rules(guarded):
    with httpx.Client(base_url=guarded.web) as web:
        assert web.post(FIND, json=FLOODS).status_code == web.get("/metrics").status_code == 401
        assert web.get("/").status_code == web.get("/healthz").status_code == 200
        web.headers["authorization"] = f"Bearer {ADMINISTRATOR}"
        assert web.post(FIND, json=FLOODS).json()["experts"]
        assert web.post("/convene.v1.AdminService/ForgetPerson", json={"id": "demo-001"}).status_code == 404


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({}, 200),
        ({"host": "localhost:1"}, 200),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "other.example", "origin": "http://other.example"}, 403),
        ({"content-type": "text/plain"}, 400),
    ],
)
def test_only_the_page_itself_may_call_without_a_token(addresses, headers, code):
    headers = {"content-type": "application/json"} | headers
    response = httpx.post(addresses.web + FIND, content=json.dumps(FLOODS), headers=headers)
    assert response.status_code == code
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("body", [b"", b"[1]", b"\xff", b'{"task": 3}', b'{"nothing": 1}', b"[" * 100_000, b"null"])
def test_malformed_json_is_the_callers_fault(addresses, body):
    response = httpx.post(addresses.web + FIND, content=body, headers={"content-type": "application/json"})
    assert (response.status_code, response.json()["code"]) == (400, "INVALID_ARGUMENT")


def test_tls(institute, tmp_path):
    authority, tls = trustme.CA(), Tls(tmp_path / "certificate.pem", tmp_path / "key.pem")
    pair = authority.issue_cert("127.0.0.1")
    pair.cert_chain_pems[0].write_to_path(tls.certificate)
    pair.private_key_pem.write_to_path(tls.key)
    authority.configure_trust(trust := ssl.create_default_context())
    credentials = grpc.ssl_channel_credentials(authority.cert_pem.bytes())

    with serving(institute, Access(reader_token=READER, tls=tls)) as addresses:
        with Client(addresses.grpc, token=READER, tls=credentials) as client:
            assert client.get_status().experts
        with Client(addresses.grpc, token=READER) as plain, pytest.raises(UnavailableError):
            plain.get_status()
        assert addresses.web.startswith("https://")
        assert httpx.get(addresses.web + "/healthz", verify=trust).text == "SERVING"
        with answering(institute.library.settings) as own:
            assert own.get_status().experts
