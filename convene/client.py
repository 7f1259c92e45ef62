"""A typed client of a Convene server."""

from collections.abc import Callable
from typing import Self, TypeVar

import grpc

from convene.errors import ConveneError, InvalidInputError, NotFoundError, UnavailableError
from convene.v1 import convene_pb2 as pb
from convene.v1.convene_pb2_grpc import ConveneServiceStub

DEFAULT_PORT = 50051
STATUS_OF_ERROR: dict[type[ConveneError], grpc.StatusCode] = {
    InvalidInputError: grpc.StatusCode.INVALID_ARGUMENT,
    NotFoundError: grpc.StatusCode.NOT_FOUND,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
    ConveneError: grpc.StatusCode.FAILED_PRECONDITION,
}
Response = TypeVar("Response")


class Client:
    """Raises the errors of `convene.errors`."""

    def __init__(self, address: str = f"127.0.0.1:{DEFAULT_PORT}", timeout: float = 60) -> None:
        self._channel = grpc.insecure_channel(address)
        self._stub = ConveneServiceStub(self._channel)
        self._timeout = timeout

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

    def _call(self, method: Callable[..., Response], request: object) -> Response:
        try:
            return method(request, timeout=self._timeout)
        except grpc.RpcError as error:
            kinds = (kind for kind, status in STATUS_OF_ERROR.items() if status == error.code())
            raise next(kinds, ConveneError)(error.details()) from error

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
