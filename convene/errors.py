"""Failures that a user can act on. Each message names the cause and the remedy."""

import errno

DISK_IS_FULL = "The disk is full. Free some space, and run the command again."


class ConveneError(Exception):
    """Shown as one message, without a traceback. As itself: something must be put right first."""


class InvalidInputError(ConveneError):
    """A request, an option or a file is wrong, or past a limit."""


class NotFoundError(ConveneError):
    """A named person or thing does not exist."""


class UnavailableError(ConveneError):
    """Neo4j or another service cannot be reached, and a retry may work."""


def message_of(error: ConveneError | OSError) -> str:
    return DISK_IS_FULL if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT) else str(error)
