"""Decides which entries are about one paper, and what that paper then says."""

import string
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import chain, combinations, pairwise
from sys import intern

from anyascii import anyascii
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from convene.records import Author, Profile, Record
from etl.identity import block_of, compatible, is_native
from etl.network.catalogue import marks
from etl.network.model import UNNAMED_SOURCE, Entry, Outline
from etl.network.workspace import Workspace

_NOT_LETTERS = (string.punctuation + string.whitespace).encode()

Group = list[Entry]
Held = dict[tuple[str, str], Entry]


def gather(workspace: Workspace, entries: Collection[Entry], ids: Collection[str] = ()) -> Held:
    """The entries of these dossiers, and all that may be about the same papers as they or `entries`."""
    asked: set[str] = set()
    workspace.open(ids)
    while not workspace.has_opened_everything():
        opened = chain.from_iterable(workspace.after.entries.values())
        if not (keys := {key for entry in (*entries, *opened) for key in keys_of(entry)} - asked):
            break
        workspace.open_marked("keys", marks(keys))
        asked |= keys
    return {entry.key: entry for group in workspace.after.entries.values() for entry in group}


def regroup(workspace: Workspace, held: Held, fresh: Collection[Entry] = ()) -> list[Group]:
    """Replaces the gathered entries by those still held and the fresh ones, sorted into papers."""
    for entry in fresh:
        held[entry.key] = _succeeding(held.get(entry.key), entry)
        _take_over(held, entry)
    works, entries, _ = workspace.after
    for id in entries:
        del works[id]
    entries.clear()
    groups = _groups([held[key] for key in sorted(held)])
    for group in groups:
        id = _free_id(group[0], works)
        entries[id], works[id] = group, work_of(id, group, workspace.before.works.get(id))
    return groups


def why_grouped(entry: Entry, group: Group) -> str:
    shared = set(keys_of(entry)) & {key for other in group if other is not entry for key in keys_of(other)}
    kinds = {key.partition(" ")[0] for key in shared}
    return "the same DOI" if "doi" in kinds else "the same id" if "id" in kinds else "the same title, year and authors"


def keys_of(entry: Entry) -> list[str]:
    """Entries that share none of these have nothing to do with each other."""
    record = entry.item
    if isinstance(record, Profile):
        return ["\t".join(entry.key)]
    return [key for key in (f"id {record.id}", record.doi and f"doi {record.doi}", _title_key(record)) if key]


def combined(group: Group) -> Record | Profile:
    """The first entry, with its gaps filled from the others."""
    records = [entry.item for entry in group if isinstance(entry.item, Record)]
    if len(records) < 2:
        return group[0].item
    fullest = min(records, key=lambda record: (record.authors_cut_short, -len(record.authors)))
    authors = fullest.authors
    for record in records:
        authors = _enriched(authors, record.authors)
    return Record(
        id=records[0].id,
        authors=authors,
        title=min((record.title for record in records), key=lambda title: (not title, title.isupper())),
        abstract=max((record.abstract for record in records), key=len),
        year=next((record.year for record in records if record.year), None),
        venue=next((record.venue for record in records if record.venue), ""),
        doi=next((record.doi for record in records if record.doi), ""),
        skills=[skill for record in records for skill in record.skills],
    )


def _succeeding(old: Entry | None, new: Entry) -> Entry:
    """Keeps the labels of an unchanged text, and the authors whom a capped list leaves out."""
    if not (old and isinstance(old.item, Record) and isinstance(record := new.item, Record)):
        return new
    if record.authors_cut_short:
        listed = {author.id or author.name for author in record.authors}
        beyond = [author for author in old.item.authors if (author.id or author.name) not in listed]
        record = replace(record, authors=record.authors + beyond)
    same_text = (old.item.title, old.item.abstract) == (record.title, record.abstract)
    return replace(new, item=record, labels=new.labels or (old.labels if same_text else None))


def _take_over(held: Held, entry: Entry) -> None:
    """A record that was loaded without a source's name must not hide that source's later corrections for ever."""
    unnamed = held.get((UNNAMED_SOURCE, entry.key[1]))
    if entry.source != UNNAMED_SOURCE and unnamed and _same_id(unnamed, entry):
        ours, theirs = (replace(each.item, origin="") for each in (entry, unnamed))
        if ours != theirs:
            del held[unnamed.key]


def _groups(entries: list[Entry]) -> list[Group]:
    by_key: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for key in keys_of(entry):
            by_key[key].append(entry)
    groups = {entry.key: [entry] for entry in entries}

    def join(prefix: str, belong_together: Callable[[Entry, Entry], bool]) -> None:
        for key in sorted(key for key, alike in by_key.items() if len(alike) > 1 and key.startswith(prefix)):
            for a, b in _pairs(by_key[key], prefix):
                first, second = groups[a.key], groups[b.key]
                if first is not second and belong_together(a, b):
                    first += second
                    groups.update(dict.fromkeys((entry.key for entry in second), first))

    join("doi ", lambda a, b: True)
    join("id ", _same_id)
    join("title ", lambda a, b: _same_paper(a, b) and not _told_apart(groups[a.key], groups[b.key]))
    return [sorted(group, key=_precedence) for key, group in groups.items() if group[0].key == key]


def _pairs(entries: list[Entry], kind: str) -> list[tuple[Entry, Entry]]:
    """Thousands of records may be called "Editorial", so a title is compared only where an author's name is shared."""
    if kind == "doi ":
        return list(pairwise(entries))
    if kind == "id ":
        return list(combinations(entries, 2))
    if len(set(map(_list_of, entries))) == 1:
        return []
    by_author: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for block in _blocks(entry):
            by_author[block].append(entry)
    return [pair for block in sorted(by_author) for pair in combinations(by_author[block], 2)]


def _same_id(a: Entry, b: Entry) -> bool:
    """Two of the user's sources may both number their records from 1."""
    if not (isinstance(a.item, Record) and isinstance(b.item, Record)):
        return False
    return not is_native(a.item.id) or (_title_key(a.item) == _title_key(b.item) != "") or _share_authors(a, b)


def _same_paper(a: Entry, b: Entry) -> bool:
    years = {entry.item.year for entry in (a, b) if isinstance(entry.item, Record) and entry.item.year}
    return len(years) < 2 and _share_authors(a, b)


def _share_authors(a: Entry, b: Entry) -> bool:
    ours, theirs = _blocks(a), _blocks(b)
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _told_apart(first: Group, second: Group) -> bool:
    """By their DOIs, or by one list that gives them two ids."""
    dois = {entry.item.doi for entry in (*first, *second) if isinstance(entry.item, Record) and entry.item.doi}
    return len(dois) > 1 or not set(map(_list_of, first)).isdisjoint(map(_list_of, second))


def _list_of(entry: Entry) -> tuple[str, str, str]:
    id = entry.key[1]
    return entry.source, entry.item.origin, "" if is_native(id) else id.partition(":")[0]


def _precedence(entry: Entry) -> tuple[bool, str, str]:
    return not is_native(entry.key[1]), *entry.key


def _blocks(entry: Entry) -> set[str]:
    return set(map(block_of, entry.item.authors)) if isinstance(entry.item, Record) else set()


def _title_key(record: Record) -> str:
    title = record.title.partition("; [")[0]  # Scopus appends the title in its first language.
    letters = anyascii(title).lower().encode().translate(None, _NOT_LETTERS).decode()
    return letters and f"title {letters}"


def _enriched(authors: list[Author], others: list[Author]) -> list[Author]:
    by_block: defaultdict[str, list[Author]] = defaultdict(list)
    for other in others:
        by_block[block_of(other)].append(other)
    enriched = []
    for author in authors:
        candidates = by_block[block_of(author)]
        if match := next((other for other in candidates if compatible(author, other)), None):
            candidates.remove(match)
            named = max(author, match, key=lambda each: (len(each.name.replace(".", "")), not each.name.isascii()))
            id = min(author.id, match.id, key=lambda id: (not id, not is_native(id)))
            orgs = list(dict.fromkeys(author.orgs + match.orgs))
            author = replace(named, id=id, orcid=author.orcid or match.orcid, orgs=orgs)
        enriched.append(author)
    return enriched


def _free_id(entry: Entry, taken: Collection[str]) -> str:
    source, id = entry.key
    if isinstance(entry.item, Profile):
        return "roster:" + xxh3_64_hexdigest(f"{source}\t{id}".encode())
    return f"{id}@{source}" if id in taken else id


def work_of(id: str, group: Group, stored: Outline | None = None) -> Outline:
    """Its topics and the experts of authors without an id are settled later."""
    item = combined(group)
    if isinstance(item, Profile):
        work = Outline(id, [item.person], [item.person.id], profile=item)
    else:
        aliases = sorted({entry.key[1] for entry in group} - {id})
        work = Outline(id, item.authors, [intern(author.id) for author in item.authors], aliases, item.year)
    return replace(work, experts=stored.experts) if stored and stored.authors == work.authors else work
