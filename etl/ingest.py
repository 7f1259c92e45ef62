"""Loads what a source says into the network."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from convene.errors import ConveneError
from convene.progress import progress
from convene.records import Rejected
from convene.settings import Settings
from etl.network import changing, papers
from etl.network.catalogue import Catalogue
from etl.network.erasure import Erased, authors_of
from etl.network.model import UNNAMED_SOURCE, Entry, item_id
from etl.network.workspace import Workspace
from etl.readers import Item, Line
from graph import bulk
from graph.database import Database

Items = Iterable[Item | Line]

DEMO_SOURCE = "demo"
EXAMPLES_OF_A_CAUSE = 20
USUAL_REMOVAL_SHARE = 0.3
USUAL_REMOVAL_COUNT = 10
"""A snapshot that removes more than both needs a confirmation."""

NOT_FAULTS = {"no authors", "retracted", "only erased people"}
"""Records that were read well enough to know that they do not belong."""


class Summary(Struct):
    """Each record that was read is added, updated, unchanged, a duplicate or rejected."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    duplicates: dict[str, int] = {}
    rejected: dict[str, int] = {}
    removed: int = 0
    kept: int = 0
    """Absent from a snapshot, and not removed because they may be among its unreadable records."""
    replaced_demo: bool = False
    examples: list[Rejected] = []

    @property
    def unreadable(self) -> int:
        return sum(count for cause, count in self.rejected.items() if cause not in NOT_FAULTS)

    def reject(self, item: Rejected) -> None:
        self.rejected[item.cause] = self.rejected.get(item.cause, 0) + 1
        if self.rejected[item.cause] <= EXAMPLES_OF_A_CAUSE:
            self.examples.append(item)

    def count_duplicate(self, cause: str) -> None:
        self.duplicates[cause] = self.duplicates.get(cause, 0) + 1


def ingest(
    database: Database,
    settings: Settings,
    items: Items,
    source: str = UNNAMED_SOURCE,
    snapshot: bool = False,
    confirmed: bool = False,
) -> Summary:
    """Writes nothing unless `items` is read to its end. A `snapshot` also removes what it no longer holds."""
    with changing(database, settings) as workspace:
        return load(workspace, items, source, snapshot, confirmed)


def load(workspace: Workspace, items: Items, source: str, snapshot: bool, confirmed: bool) -> Summary:
    summary = Summary()
    reading = _Reading(workspace.catalogue, source, summary)
    reading.read(items)
    stored, digests = reading.stored, reading.digests
    workspace.catalogue.lines[source] = reading.lines
    summary.unchanged = len(digests) - len(reading.changed)
    fresh = _without_erased(reading.changed.values(), Erased(workspace.after.corrections), summary)

    if fresh and not stored:
        summary.replaced_demo = _clear_demo(workspace, fresh)
    absent = stored.keys() - digests.values() if snapshot else set()
    held = papers.gather(workspace, fresh, workspace.catalogue.holding(absent))
    replaced = {entry.key for entry in fresh}
    gone = [key for key, entry in held.items() if entry.digest in absent and key not in replaced]
    if snapshot and not confirmed:
        _check_removal(source, len(gone), len(stored), len(digests))
    if _has_new_faults(workspace, source, summary, bool(gone) and not confirmed):
        summary.kept, gone = len(gone), []
    summary.removed = len(gone)
    for key in gone:
        del held[key]

    known = set(held)
    groups = papers.regroup(workspace, held, fresh)
    taken_over = {(source, id) for _, id in known - held.keys()}
    new = replaced - known - taken_over
    summary.updated = len(replaced) - len(new)
    _count_new(groups, new, summary)
    return summary


def _count_new(groups: list[papers.Group], new: set[tuple[str, str]], summary: Summary) -> None:
    for group in groups:
        joined = [entry for entry in group if entry.key in new]
        if len(joined) == len(group):
            summary.added += 1
            del joined[0]
        for entry in joined:
            summary.count_duplicate(papers.why_grouped(entry, group))


class _Reading:
    """Compares what a source says with what it said before. Of a repeated id, the last stands."""

    def __init__(self, catalogue: Catalogue, source: str, summary: Summary) -> None:
        self._source, self._summary = source, summary
        self._earlier_lines = catalogue.lines.get(source, {})
        self.stored = catalogue.entries(source)
        self.lines: dict[int, int] = {}
        self.digests: dict[str, int] = {}
        """Of every id."""
        self.changed: dict[str, Entry] = {}

    def read(self, items: Items) -> None:
        with progress("Reading") as advance:
            for count, item in enumerate(items, 1):
                if count % 500 == 0:
                    advance(500)
                if not isinstance(item, Line):
                    self._take(item)
                elif (digest := self._earlier_lines.get(item.fingerprint, 0)) in self.stored:
                    self._note(self.stored[digest], digest)
                    self.lines[item.fingerprint] = digest
                elif len(digests := list(map(self._take, item.items()))) == 1 and digests[0]:
                    self.lines[item.fingerprint] = digests[0]

    def _take(self, item: Item) -> int | None:
        if isinstance(item, Rejected):
            self._summary.reject(item)
            return None
        id, content = item_id(item), replace(item, origin="")
        digest = xxh3_64_intdigest(msgspec.msgpack.encode((self._source, content))) >> 1
        self._note(id, digest)
        if digest not in self.stored:
            # A named source is one list, whatever its files are called from one export to the next.
            self.changed[id] = Entry(self._source, digest, item if self._source == UNNAMED_SOURCE else content)
        return digest

    def _note(self, id: str, digest: int) -> None:
        if id in self.digests:
            is_repeated = self.digests[id] == digest
            self._summary.count_duplicate("a repeated record" if is_repeated else "an id that is used again")
            self.changed.pop(id, None)
        self.digests[id] = digest


def _without_erased(entries: Iterable[Entry], erased: Erased, summary: Summary) -> list[Entry]:
    left = []
    for entry in entries:
        if item := erased.removed_from(entry.item):
            entry.item = item
            left.append(entry)
        else:
            summary.reject(Rejected(entry.source, "only erased people"))
    return left


def _clear_demo(workspace: Workspace, fresh: list[Entry]) -> bool:
    """Fictional people must not turn up in real teams. They stay for records that name them."""
    if workspace.catalogue.sources() != {DEMO_SOURCE}:
        return False
    workspace.open_all()
    fictional = {id for work in workspace.before.works.values() for id in work.experts}
    if any(author.id in fictional for entry in fresh for author in authors_of(entry.item)):
        return False
    if not all(id.startswith("demo-") for id in fictional):  # The user may have called a source of their own "demo".
        return False
    papers.regroup(workspace, {})
    workspace.wants_new_store = len(fresh) >= bulk.MIN_PAPERS and bulk.holds_only_ours(workspace.database)
    return True


def _check_removal(source: str, gone: int, stored: int, read: int) -> None:
    if gone and (not read or gone > max(USUAL_REMOVAL_COUNT, USUAL_REMOVAL_SHARE * stored)):
        raise ConveneError(
            f"The source {source!r} now holds {read:,} records, so {gone:,} of its {stored:,} would be removed. "
            "Nothing was changed. Check that the export is whole, and add --yes if it is."
        )


def _has_new_faults(workspace: Workspace, source: str, summary: Summary, removing: bool) -> bool:
    """A record that has become unreadable must not pass for one that was withdrawn."""
    known = workspace.ledger.page("unreadable", dict[str, int])
    if removing and summary.unreadable > known.get(source, 0):
        return True
    if source != UNNAMED_SOURCE:
        known[source] = summary.unreadable
    return False
