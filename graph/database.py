"""The connection to Neo4j, managed or the user's own."""

import logging
import random
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

import neo4j
from neo4j.exceptions import (
    AuthError,
    ClientError,
    DatabaseUnavailable,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    TransientError,
)

from convene.errors import ConveneError, InvalidInputError, UnavailableError
from convene.settings import Settings
from graph.changed import NetworkChangedError
from graph.managed.configuration import HOST
from graph.managed.server import ManagedServer
from graph.schema import migrate

CONNECT_SECONDS = 3
LOGIN_SECONDS = 10
MIGRATION_ATTEMPTS = 10
ALL_ROWS = -1
ADDRESS = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?/?(\?\S*)?", re.IGNORECASE)

# Each failure is raised with its remedy, so the driver need not print it as well.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def connect(settings: Settings) -> "Database":
    """Starts the managed server if it is needed, and brings the schema up to date."""
    database = Database(settings)
    try:
        database.migrate()
    except BaseException:
        database.close()
        raise
    return database


class Database:
    """Safe to share between threads. It connects on first use, and again by itself when its server comes back."""

    def __init__(self, settings: Settings) -> None:
        self.server = None if settings.neo4j_uri else ManagedServer(settings)
        """The managed server, where that is the one in use."""
        self._settings = settings
        self._name = "neo4j" if self.server else None
        # In a cluster, a read waits for the writes that this process has made.
        self._bookmarks = None if self.server else neo4j.GraphDatabase.bookmark_manager()

    @cached_property
    def _driver(self) -> neo4j.Driver:
        if self.server:
            return _driver(self.server.start().uri, self.server.auth, resolver=self._managed_address)
        user, password = self._settings.neo4j_user, self._settings.neo4j_password
        return _driver(str(self._settings.neo4j_uri), (user, password) if password else None)

    @property
    def is_new(self) -> bool:
        """The managed server has never run, so the graph is known to be empty without starting it."""
        return bool(self.server and not self.server.has_store)

    def migrate(self) -> None:
        """Processes that migrate at once can deadlock. Neo4j lets one go on, and the others come after it."""
        for attempt in range(1, MIGRATION_ATTEMPTS):
            try:
                return migrate(self)
            except UnavailableError as error:
                if not isinstance(error.__cause__, TransientError):
                    raise
                time.sleep(random.uniform(0, attempt / 4))
        return migrate(self)

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """One round trip, in a session that cannot write."""
        try:
            return self._run(neo4j.READ_ACCESS, query, parameters)
        except ConveneError as error:
            # The pooled connections may date from before a restart.
            if not (isinstance(error.__cause__, Neo4jError | DriverError) and error.__cause__.is_retryable()):
                raise
            return self._run(neo4j.READ_ACCESS, query, parameters)

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """One statement that commits by itself, so it may also change the schema or use `IN TRANSACTIONS`."""
        self._drop_stale_connections()
        return self._run(neo4j.WRITE_ACCESS, query, parameters)

    @contextmanager
    def transaction(self) -> Iterator[neo4j.Transaction]:
        """Commits when the block ends, and rolls back if it raises."""
        self._drop_stale_connections()
        with self.session(neo4j.WRITE_ACCESS) as session, session.begin_transaction() as transaction:
            yield transaction

    @contextmanager
    def session(self, access: str, fetch_size: int = ALL_ROWS) -> Iterator[neo4j.Session]:
        with (
            self._explained_failures(),
            self._driver.session(
                database=self._name, default_access_mode=access, bookmark_manager=self._bookmarks, fetch_size=fetch_size
            ) as session,
        ):
            yield session

    def bulk_import(self, arguments: Sequence[str]) -> None:
        """Replaces the whole graph of the managed server. `arguments` are those of `database import full`."""
        if not self.server:
            raise ConveneError("The bulk importer needs the managed server. Unset CONVENE_NEO4J_URI.")
        self.server.import_store(arguments)
        self.migrate()

    def close(self) -> None:
        if "_driver" in vars(self):
            self._driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, access: str, query: str, parameters: dict[str, Any]) -> list[neo4j.Record]:
        with self.session(access) as session:
            result = session.run(query, parameters)
            records = list(result)
            # Naming the database saves each later session from asking a router for the user's default.
            if not self._name and (name := result.consume().database) != "system":
                self._name = name
            return records

    def _drop_stale_connections(self) -> None:
        """A write is never retried, since it may have been applied, so a read finds out first."""
        self.read("RETURN 1")

    def _managed_address(self, _: neo4j.Address) -> list[neo4j.Address]:
        """Asked for each new connection: a restart can move the port, and a stranger can take the old one."""
        state = self.server and self.server.running()
        if not state:
            raise ServiceUnavailable("it is not running")
        return [neo4j.Address((HOST, state.bolt_port))]

    def _stop_if_broken(self, error: Neo4jError) -> None:
        if self.server and not isinstance(error, ClientError):  # That may quote a user's own words.
            self.server.stop_if_broken(str(error.message))

    @contextmanager
    def _explained_failures(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            remedy = (
                f"Delete {self.server.password_file} to have a new one made."
                if self.server
                else "Check CONVENE_NEO4J_USER and CONVENE_NEO4J_PASSWORD."
            )
            raise ConveneError(f"Neo4j refused the user name or password. {remedy}") from error
        except DatabaseUnavailable as error:
            self._stop_if_broken(error)
            log = self.server.folder / "logs" / "debug.log" if self.server else "its debug.log"
            raise UnavailableError(f"Neo4j is up, but its database is not. If that lasts, see {log}.") from error
        except TransientError as error:
            raise UnavailableError(f"Neo4j cannot do this just now: {error.message} Try again.") from error
        except Neo4jError as error:
            if error.code == "Neo.ClientError.Statement.EntityNotFound":
                raise NetworkChangedError from error
            self._stop_if_broken(error)
            raise ConveneError(f"Neo4j refused a query: {error.message}") from error
        except DriverError as error:
            remedy = "Run `convene db start`." if self.server else "Check that it is up, and CONVENE_NEO4J_URI."
            raise UnavailableError(
                f"Cannot reach Neo4j: {str(error).splitlines()[0].rstrip(':.')}. {remedy}"
            ) from error


def _driver(uri: str, auth: tuple[str, str] | None, **options: Any) -> neo4j.Driver:
    if not ADDRESS.fullmatch(uri):
        raise InvalidInputError(
            "CONVENE_NEO4J_URI is not a Neo4j address. Write it like neo4j://host:7687 or neo4j+s://host, "
            "with the login in CONVENE_NEO4J_USER and CONVENE_NEO4J_PASSWORD."
        )
    return neo4j.GraphDatabase.driver(
        uri,
        auth=auth,
        connection_timeout=CONNECT_SECONDS,
        connection_acquisition_timeout=LOGIN_SECONDS,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
        **options,
    )
