"""Makes one request, and prints the answer."""

import gc
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from cli.answering import answering
from cli.output import print_message
from convene.errors import ConveneError
from convene.settings import Settings

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from convene.client import Client
    from server.pipeline import Pipeline

Response = TypeVar("Response", bound="Message")


def ask(question: Callable[["Pipeline | Client"], Response], as_json: bool) -> Response:
    """Fails, after printing, where the constraints allow no team."""
    from convene.v1 import convene_pb2 as pb

    with answering(Settings.from_environment()) as service:
        response = question(service)
    if as_json:
        print_message(response)
    else:
        from cli.render import show

        show(response)
    gc.freeze()  # Python would look through every object once more on its way out.
    if isinstance(response, pb.FormTeamResponse | pb.ReplaceMemberResponse) and response.HasField("impasse"):
        raise ConveneError(response.note)
    return response
