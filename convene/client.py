"""Typed clients of a Convene server. They raise the errors of `convene.errors`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Self, TypeVar

import grpc

from convene.errors import ConveneError, InvalidInputError, NotFoundError, UnavailableError
from convene.v1 import admin_pb2 as admin
from convene.v1 import batch_pb2 as batch
from convene.v1 import convene_pb2 as pb
from convene.v1 import directory_pb2 as directory
from convene.v1.admin_pb2_grpc import AdminServiceStub
from convene.v1.batch_pb2_grpc import BatchServiceStub
from convene.v1.convene_pb2_grpc import ConveneServiceStub
from convene.v1.directory_pb2_grpc import DirectoryServiceStub

DEFAULT_ADDRESS = "127.0.0.1:50051"
STATUS_OF_ERROR: dict[type[ConveneError], grpc.StatusCode] = {
    InvalidInputError: grpc.StatusCode.INVALID_ARGUMENT,
    NotFoundError: grpc.StatusCode.NOT_FOUND,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
    ConveneError: grpc.StatusCode.FAILED_PRECONDITION,
}
_ERROR_OF_STATUS = {status: kind for kind, status in STATUS_OF_ERROR.items()} | {
    grpc.StatusCode.RESOURCE_EXHAUSTED: UnavailableError
}
Response = TypeVar("Response")


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class Client:
    """`timeout` is each single call's deadline in seconds. For TLS, pass `grpc.ssl_channel_credentials()`."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        timeout: float | None = 60,
        token: str = "",
        tls: grpc.ChannelCredentials | None = None,
    ) -> None:
        # Without TLS, a proxy named in the environment would see every task and token.
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", int(bool(tls)))]
        self._channel = grpc.secure_channel(address, tls, options) if tls else grpc.insecure_channel(address, options)
        self._stub, self._directory = ConveneServiceStub(self._channel), DirectoryServiceStub(self._channel)
        self._timeout = timeout
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()

    def form_team(self, request: pb.FormTeamRequest) -> pb.FormTeamResponse:
        return self._call(self._stub.FormTeam, request)

    def find_experts(self, request: pb.FindExpertsRequest) -> pb.FindExpertsResponse:
        return self._call(self._stub.FindExperts, request)

    def get_expert(self, request: pb.GetExpertRequest) -> pb.GetExpertResponse:
        return self._call(self._stub.GetExpert, request)

    def find_people(self, request: pb.FindPeopleRequest) -> pb.FindPeopleResponse:
        return self._call(self._stub.FindPeople, request)

    def score_team(self, request: pb.ScoreTeamRequest) -> pb.ScoreTeamResponse:
        return self._call(self._stub.ScoreTeam, request)

    def replace_member(self, request: pb.ReplaceMemberRequest) -> pb.ReplaceMemberResponse:
        return self._call(self._stub.ReplaceMember, request)

    def explain(self, request: pb.ExplainRequest) -> pb.ExplainResponse:
        return self._call(self._stub.Explain, request)

    def check_conflicts(self, request: pb.CheckConflictsRequest) -> pb.CheckConflictsResponse:
        return self._call(self._stub.CheckConflicts, request)

    def assign_panels(self, request: pb.AssignPanelsRequest) -> pb.AssignPanelsResponse:
        return self._call(self._stub.AssignPanels, request)

    def answer_batch(self, requests: Iterable[batch.AnswerBatchRequest]) -> Iterator[batch.AnswerBatchResponse]:
        return self._stream(BatchServiceStub(self._channel).AnswerBatch, iter(requests))

    def get_status(self) -> directory.GetStatusResponse:
        return self._call(self._directory.GetStatus, directory.GetStatusRequest())

    def list_experts(self, page_size: int = 0) -> Iterator[directory.Listing]:
        """Everyone, fetched a page at a time."""
        request = directory.ListExpertsRequest(page_size=page_size)
        while True:
            page = self._call(self._directory.ListExperts, request)
            yield from page.experts
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, method: Callable[..., Response], request: object) -> Response:
        with _translated():
            return method(request, timeout=self._timeout, metadata=self._metadata)

    def _stream(self, method: Callable[..., Iterable[Response]], request: object) -> Iterator[Response]:
        with _translated():
            yield from method(request, metadata=self._metadata)


class AdminClient(Client):
    """Needs the admin token. Its calls have no deadline unless one is given, since a change can take minutes."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        timeout: float | None = None,
        token: str = "",
        tls: grpc.ChannelCredentials | None = None,
    ) -> None:
        super().__init__(address, timeout, token, tls)

    @property
    def _admin(self) -> AdminServiceStub:
        return AdminServiceStub(self._channel)

    def upsert_records(self, request: admin.UpsertRecordsRequest) -> admin.UpsertRecordsResponse:
        return self._call(self._admin.UpsertRecords, request)

    def drop_source(self, request: admin.DropSourceRequest) -> admin.DropSourceResponse:
        return self._call(self._admin.DropSource, request)

    def edit_person(self, request: admin.EditPersonRequest) -> admin.EditPersonResponse:
        return self._call(self._admin.EditPerson, request)

    def merge_people(self, request: admin.MergePeopleRequest) -> admin.MergePeopleResponse:
        return self._call(self._admin.MergePeople, request)

    def split_person(self, request: admin.SplitPersonRequest) -> admin.SplitPersonResponse:
        return self._call(self._admin.SplitPerson, request)

    def forget_person(self, request: admin.ForgetPersonRequest) -> admin.ForgetPersonResponse:
        return self._call(self._admin.ForgetPerson, request)

    def start_refresh(self, request: admin.StartRefreshRequest) -> admin.StartRefreshResponse:
        return self._call(self._admin.StartRefresh, request)

    def watch_refresh(self) -> Iterator[admin.WatchRefreshResponse]:
        return self._stream(self._admin.WatchRefresh, admin.WatchRefreshRequest())


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise _ERROR_OF_STATUS.get(error.code(), ConveneError)(error.details()) from error
