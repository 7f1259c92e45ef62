"""Who may call, and from where."""

import hmac
import ipaddress
import os
import re
import secrets
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from grpc import StatusCode

from convene.errors import InvalidInputError
from server.service.failures import CallError

TOKEN = re.compile(r"[!-~]{16,}")


class Tls(NamedTuple):
    certificate: Path
    key: Path


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True, repr=False)
class Access:
    """Refuses to exist in an unsafe form."""

    host: str = "127.0.0.1"
    reader_token: str = ""
    """Without one, anyone on this machine may read."""
    admin_token: str = ""
    """Without one, nobody may change the network."""
    tls: Tls | None = None
    behind_proxy: bool = False
    own_token: str = field(default_factory=secrets.token_urlsafe)
    """A reader token for this home's own commands, which lasts as long as the server."""

    @classmethod
    def from_environment(cls, host: str) -> Self:
        def variable(name: str) -> str:
            return os.environ.get(f"CONVENE_{name}", "").strip()

        certificate, key = variable("TLS_CERTIFICATE"), variable("TLS_KEY")
        if bool(certificate) != bool(key):
            raise InvalidInputError("TLS needs both CONVENE_TLS_CERTIFICATE and CONVENE_TLS_KEY. Set the other too.")
        return cls(
            host.strip("[]"),
            variable("READER_TOKEN"),
            variable("ADMIN_TOKEN"),
            Tls(Path(certificate).expanduser(), Path(key).expanduser()) if key else None,
            variable("BEHIND_PROXY").lower() in ("1", "true", "yes"),
        )

    def __post_init__(self) -> None:
        for name, token in ("CONVENE_READER_TOKEN", self.reader_token), ("CONVENE_ADMIN_TOKEN", self.admin_token):
            if token and not TOKEN.fullmatch(token):
                raise InvalidInputError(
                    f"{name} needs 16 or more ASCII characters and no space. Make one with `openssl rand -hex 24`."
                )
        if self.admin_token and self.admin_token == self.reader_token:
            raise InvalidInputError("The reader and admin tokens are the same, so readers could write. Change one.")
        is_reachable = not is_loopback(self.host)
        if (is_reachable or self.behind_proxy) and not self.reader_token:
            raise InvalidInputError("Other machines could read the whole network. Set CONVENE_READER_TOKEN.")
        if is_reachable and not (self.tls or self.behind_proxy):
            raise InvalidInputError(
                f"On {self.host}, tokens and tasks would travel unencrypted. Set CONVENE_TLS_CERTIFICATE and "
                "CONVENE_TLS_KEY, or CONVENE_BEHIND_PROXY=true if a proxy ends TLS."
            )
        if self.tls:
            _check_pair(self.tls)

    def admit(self, authorization: str, as_admin: bool = False) -> None:
        """A wrong token fails even where none is needed, so that a caller learns that it has the wrong server."""
        given = re.sub(r"(?i)^bearer\b", "", authorization).strip().encode()
        is_admin, *is_reader = (
            bool(token) and hmac.compare_digest(given, token.encode())
            for token in (self.admin_token, self.reader_token, self.own_token)
        )
        if is_admin:
            return
        if given and not any(is_reader):
            raise CallError(StatusCode.UNAUTHENTICATED, "This server does not know that token. Check it.")
        if as_admin and not self.admin_token:
            raise CallError(StatusCode.PERMISSION_DENIED, "Admin calls are off. Serve with CONVENE_ADMIN_TOKEN set.")
        if as_admin and given:
            raise CallError(StatusCode.PERMISSION_DENIED, "That token may only read. Send the admin token.")
        if not given and (as_admin or self.reader_token):
            raise CallError(StatusCode.UNAUTHENTICATED, "A token is needed. Send `authorization: Bearer TOKEN`.")


def _check_pair(tls: Tls) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*tls, password="")
    except OSError as error:
        raise InvalidInputError(
            f"Cannot use {tls.certificate} and {tls.key} for TLS: {error.strerror}. "
            "Name a PEM certificate chain and its unencrypted key."
        ) from error
