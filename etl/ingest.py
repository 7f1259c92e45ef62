"""Loads what a source says into the network."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from convene.errors import ConveneError
from convene.progress import progress
from convene.records import Profile, Record, Rejected
from convene.settings import Settings
from etl.network import changing, papers
from etl.network.erasure import Erased, authors_of
from etl.network.model import UNNAMED_SOURCE, Entry, item_id
from etl.network.workspace import Workspace
from graph import bulk, dossiers
from graph.database import Database
from graph.status import records_by_source

Items = Iterable[Record | Profile | Rejected]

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
    stored = dossiers.digests(workspace.database, source)
    digests, changed = _read(items, source, stored, summary)
    summary.unchanged = len(digests) - len(changed)
    fresh = _without_erased(changed, Erased(workspace.after.corrections), summary)

    if fresh and not stored:
        summary.replaced_demo = _clear_demo(workspace, fresh)
    absent = stored - set(digests.values()) if snapshot else set()
    held = papers.gather(workspace, fresh, absent)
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


def _read(items: Items, source: str, stored: set[int], summary: Summary) -> tuple[dict[str, int], list[Entry]]:
    """The digest of every id, and the entries that are new or changed. Of a repeated id, the last stands."""
    digests: dict[str, int] = {}
    changed: dict[str, Entry] = {}
    encode = msgspec.msgpack.Encoder().encode
    with progress("Reading") as advance:
        for count, item in enumerate(items, 1):
            if count % 500 == 0:
                advance(500)
            if isinstance(item, Rejected):
                summary.reject(item)
                continue
            id, content = item_id(item), replace(item, origin="")
            digest = xxh3_64_intdigest(encode((source, content))) >> 1
            if id in digests:
                summary.count_duplicate("a repeated record" if digests[id] == digest else "an id that is used again")
                changed.pop(id, None)
            digests[id] = digest
            if digest not in stored:
                # A named source is one list, whatever its files are called from one export to the next.
                changed[id] = Entry(source, digest, item if source == UNNAMED_SOURCE else content)
    return digests, list(changed.values())


def _without_erased(entries: list[Entry], erased: Erased, summary: Summary) -> list[Entry]:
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
    database = workspace.database
    if list(records_by_source(database)) != [DEMO_SOURCE]:
        return False
    workspace.open(workspace.find_all())
    fictional = {id for work in workspace.before.works.values() for id in work.experts}
    if any(author.id in fictional for entry in fresh for author in authors_of(entry.item)):
        return False
    if not all(id.startswith("demo-") for id in fictional):  # The user may have called a source of their own "demo".
        return False
    papers.regroup(workspace, {})
    workspace.wants_new_store = len(fresh) >= bulk.MIN_PAPERS and bulk.holds_only_ours(database)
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
