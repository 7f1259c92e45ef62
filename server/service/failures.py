"""Every failure as a standard status."""

from dataclasses import dataclass

from grpc import StatusCode

from convene.client import STATUS_OF_ERROR
from convene.errors import ConveneError
from convene.stages import AbandonedError


@dataclass
class CallError(Exception):
    code: StatusCode
    message: str
    field: str = ""
    """The request's field at fault, where one is."""


def as_call_error(error: Exception) -> CallError:
    if isinstance(error, CallError):
        return error
    if isinstance(error, AbandonedError):
        return CallError(StatusCode.CANCELLED, "The caller stopped waiting.")
    if isinstance(error, ConveneError):
        return CallError(next(code for kind, code in STATUS_OF_ERROR.items() if isinstance(error, kind)), str(error))
    return CallError(StatusCode.INTERNAL, "The server failed. Its log says where, under this request's id.")
