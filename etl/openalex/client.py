"""Works from the live OpenAlex API."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

import httpx
import msgspec
from msgspec import Raw, Struct
from xxhash import xxh3_64_hexdigest

from convene.errors import ConveneError, InvalidInputError, NotFoundError, UnavailableError
from convene.phrases import phrase_key
from convene.progress import progress
from convene.records import Record, Rejected
from etl.openalex import Query
from etl.readers.entries import Entry, Fault, checked
from etl.readers.openalex import Work, short_id
from etl.readers.text import orcid_in

T = TypeVar("T")

ATTEMPTS = 6
LONGEST_WAIT_SECONDS = 120
RESUMABLE_FOR_SECONDS = 7 * 24 * 3600
LEAST_SHARE_DELIVERED = 0.98
"""Of the works that a query announces. The index changes a little during a long download."""

_WORK_FIELDS = (
    "id,doi,title,publication_year,primary_location,authorships,is_retracted,topics,keywords,abstract_inverted_index"
)
_FILTERS = {"institution": "authorships.institutions.lineage", "author": "authorships.author.id", "topic": "topics.id"}
_ROR = re.compile(r"(?:https?://)?(?:ror\.org/)?(0[a-z\d]{6}\d\d)")

# httpx logs the address of each request, and OpenAlex takes the key in the address.
logging.getLogger("httpx").addFilter(lambda entry: "api_key=" not in entry.getMessage())


class _Meta(Struct):
    count: int
    next_cursor: str | None = None


class _Page(Struct):
    meta: _Meta
    results: list[Raw]


class _Entity(Struct):
    id: str
    display_name: str
    display_name_acronyms: list[str] | None = None
    works_count: int = 0


class _Entities(Struct):
    results: list[_Entity]


class _SavedPage(Struct):
    meta: _Meta
    works: list[Work | None]
    """None stands for one that could not be read."""


@dataclass(frozen=True)
class OpenAlex:
    url: str = "https://api.openalex.org"
    api_key: str = field(default="", repr=False)
    sleep: Callable[[float], None] = time.sleep

    @classmethod
    def from_environment(cls) -> Self:
        return cls(os.environ.get("CONVENE_OPENALEX_URL") or cls.url, os.environ.get("OPENALEX_API_KEY", "").strip())

    def resolved(self, query: Query) -> Query:
        """With ids in place of names. Keep this one, so that a refresh means the same people."""
        if not (query.institution or query.author or query.topic or query.search.strip()):
            raise InvalidInputError("Name an institution, an author, a topic or a search for OpenAlex.")
        with self._client() as client:
            ids = {kind: self._id(client, kind, text) for kind in _FILTERS if (text := getattr(query, kind).strip())}
        return msgspec.structs.replace(query, **ids)

    def works(self, query: Query, folder: Path) -> Iterator[Record | Rejected]:
        """Every work, or an error. `folder` keeps the pages of a broken download, and the next call goes on from it."""
        query = self.resolved(query)
        folder.mkdir(parents=True, exist_ok=True)
        saved = folder / f"openalex-{xxh3_64_hexdigest(msgspec.json.encode([self.url, query]))}.jsonl"
        with self._client() as client:
            for page in self._pages(client, query, saved):
                for work in page.works:
                    entry: Entry = work.record() if work else Fault("a field has the wrong type")
                    result = checked(entry, "OpenAlex", short_id(work.id) if work else "a work")
                    assert isinstance(result, Record | Rejected)
                    yield result
        saved.unlink()

    def _pages(self, client: httpx.Client, query: Query, saved: Path) -> Iterator[_SavedPage]:
        cursor: str | None = "*"
        cursors: set[str | None] = set()
        announced = delivered = 0
        earlier = _saved_pages(saved)
        with progress("Downloading from OpenAlex") as advance:
            while cursor:
                cursors.add(cursor)
                if (page := next(earlier, None)) is None:
                    try:
                        page = self._page(client, query, cursor)
                    except InvalidInputError:
                        saved.unlink(missing_ok=True)  # Its cursor may be what OpenAlex refuses.
                        raise
                    with saved.open("ab") as file:
                        file.write(msgspec.json.encode(page) + b"\n")
                if cursor == "*":
                    announced = page.meta.count
                cursor = page.meta.next_cursor if page.works and page.meta.next_cursor not in cursors else None
                delivered += len(page.works)
                advance(len(page.works))
                yield page
        if delivered < int(LEAST_SHARE_DELIVERED * announced):
            saved.unlink()
            raise UnavailableError(f"OpenAlex sent {delivered:,} of {announced:,} works and stopped. Try again later.")

    def _page(self, client: httpx.Client, query: Query, cursor: str) -> _SavedPage:
        filters = [f"{name}:{id}" for kind, name in _FILTERS.items() if (id := getattr(query, kind))]
        if query.since:
            filters.append(f"from_publication_date:{query.since}-01-01")
        parameters = {"filter": ",".join(filters), "search": query.search, "cursor": cursor}
        page = self._get(client, "/works", parameters | {"select": _WORK_FIELDS, "per_page": "100"}, _Page)
        return _SavedPage(page.meta, [self._whole_work(client, raw) for raw in page.results])

    def _whole_work(self, client: httpx.Client, raw: Raw) -> Work | None:
        try:
            work = msgspec.json.decode(raw, type=Work)
        except msgspec.ValidationError:
            return None
        if work.may_lack_authors:
            try:
                work.authorships = self._get(client, f"/works/{short_id(work.id)}", {}, Work).authorships
                work.is_authors_truncated = False
            except NotFoundError:
                pass  # It stays marked as cut short.
        return work

    def _id(self, client: httpx.Client, kind: str, text: str) -> str:
        if found := re.fullmatch(rf"(?:https://openalex\.org/(?:\w+/)?|openalex:)?({kind[0]}\d+)", text, re.I):
            return found[1].upper()
        if kind == "author" and (orcid := orcid_in(text)):
            return short_id(self._get(client, f"/authors/orcid:{orcid}", {}, _Entity).id)
        if kind == "institution" and (ror := _ROR.fullmatch(text)):
            return short_id(self._get(client, f"/institutions/ror:{ror[1]}", {}, _Entity).id)
        results = self._get(client, f"/{kind}s", {"search": text, "per_page": "25"}, _Entities).results
        if not results:
            raise NotFoundError(f"OpenAlex knows no {kind} {text!r}. Check the spelling, or give its id.")
        exact = [
            entity
            for entity in results
            if phrase_key(text) in map(phrase_key, [entity.display_name, *(entity.display_name_acronyms or ())])
        ]
        if len(choices := exact or results) > 1:
            listed = [f"  {short_id(one.id)}  {one.display_name} ({one.works_count:,} works)" for one in choices[:10]]
            raise InvalidInputError("\n".join([f"More than one {kind} fits {text!r}. Give one of these ids:", *listed]))
        return short_id(choices[0].id)

    def _client(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, timeout=60, follow_redirects=True, headers={"User-Agent": "convene"})

    def _get(self, client: httpx.Client, path: str, parameters: Mapping[str, str], shape: type[T]) -> T:
        given = {name: value for name, value in {**parameters, "api_key": self.api_key}.items() if value}
        for attempt in range(1, ATTEMPTS + 1):
            wait = 2.0 ** (attempt - 1)
            try:
                reply = client.get(path, params=given)
                if reply.is_success:
                    return msgspec.json.decode(reply.content, type=shape)
                if refusal := self._refusal(reply, path):
                    raise refusal
                cause, wait = f"status {reply.status_code}", max(wait, _retry_after(reply))
            except (httpx.HTTPError, msgspec.DecodeError) as error:
                cause = "a broken reply" if isinstance(error, msgspec.DecodeError) else type(error).__name__
            if attempt < ATTEMPTS:
                self.sleep(min(wait, LONGEST_WAIT_SECONDS))
        raise UnavailableError(
            f"OpenAlex failed {ATTEMPTS} times, last with {cause}. Check the connection and run the command again: "
            "it goes on where it stopped."
        )

    def _refusal(self, reply: httpx.Response, path: str) -> ConveneError | None:
        """None where another attempt may work."""
        status = reply.status_code
        if status == 429 and ("budget" in reply.text.lower() or _retry_after(reply) > LONGEST_WAIT_SECONDS):
            more = "" if self.api_key else " A free key in OPENALEX_API_KEY gives a larger one."
            return UnavailableError(
                "Today's OpenAlex budget is spent. Run the command again after midnight UTC: "
                f"it goes on where it stopped.{more}"
            )
        if status in {408, 429} or status >= 500:
            return None
        if status == 404:
            return NotFoundError(f"OpenAlex has nothing at {path}. Check the id.")
        said = " ".join(reply.text.split())
        if self.api_key:
            said = re.sub(r"api_key=[^&\s\"]*", "api_key=…", said).replace(self.api_key, "…")
        if status in {401, 403}:
            return ConveneError(f"OpenAlex refused the request: {said[:300]} Check OPENALEX_API_KEY.")
        return InvalidInputError(f"OpenAlex refused the query: {said[:300]} Check it and run the command again.")


def _retry_after(reply: httpx.Response) -> int:
    seconds = reply.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0


def _saved_pages(saved: Path) -> Iterator[_SavedPage]:
    if saved.exists() and time.time() - saved.stat().st_mtime > RESUMABLE_FOR_SECONDS:
        saved.unlink()
    if saved.exists():
        with saved.open("r+b") as file:
            while (line := file.readline()).endswith(b"\n"):
                yield msgspec.json.decode(line, type=_SavedPage)
            file.truncate(file.tell() - len(line))  # A page that was being written when the process died.
