"""What holds for the fields of every request. The limits of each are the pipeline's."""

import math

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from grpc import StatusCode

from server.service.failures import CallError

REQUEST_BYTES = 32 * 2**20


def validate(message: Message, path: str = "") -> None:
    for field, content in message.ListFields():
        if field.type == FieldDescriptor.TYPE_STRING:
            continue
        for index, value in enumerate(content if field.is_repeated else [content]):
            name = f"{path}{field.name}[{index}]" if field.is_repeated else f"{path}{field.name}"
            if isinstance(value, Message):
                validate(value, f"{name}.")
            elif field.enum_type and value not in field.enum_type.values_by_number:
                raise invalid(name, f"is {value}. Choose from {', '.join(field.enum_type.values_by_name)}.")
            elif not 0 <= value < math.inf:
                raise invalid(name, f"is {value}, and must be a number from 0 up.")


def invalid(field: str, fault: str) -> CallError:
    return CallError(StatusCode.INVALID_ARGUMENT, f"{field} {fault}", field)
