"""The user's corrections to people. They are stored apart from the sources, so they outlast every refresh."""

import shutil
from collections.abc import Collection, Iterator

from msgspec.structs import asdict, replace

from convene.errors import InvalidInputError, NotFoundError
from convene.records import Author
from convene.settings import Settings
from etl.identity import block_of, compatible, is_native
from etl.network import changing, papers
from etl.network.erasure import Erased, authors_of, without
from etl.network.model import Edit, Entry, Outline
from etl.network.people import seat_keys
from etl.network.workspace import Workspace
from etl.readers.entries import MAX_ID_CHARACTERS, are_usable_ids
from etl.readers.people import MAX_NAME_CHARACTERS
from etl.readers.text import MAX_TEXT_CHARACTERS, distinct, orcid_in, plain
from etl.sources import downloads
from graph import bulk, people
from graph.database import Database
from graph.managed.scratch import discard_scratch_home


def edit(database: Database, settings: Settings, id: str, changes: Edit, reset: bool = False) -> None:
    changes = _cleaned(changes)
    with changing(database, settings) as workspace:
        _pin(workspace, id, to=id)
        edits = workspace.after.corrections.edits
        edits[id] = changes if reset else _overlaid(edits.get(id, Edit()), changes)


def merge(database: Database, settings: Settings, keep: str, others: Collection[str]) -> None:
    if keep in others:
        raise InvalidInputError(f"{keep} is named twice. Name the id to keep, and then the ids to merge into it.")
    with changing(database, settings) as workspace:
        corrections = workspace.after.corrections
        for id in (keep, *others):
            _pin(workspace, id, to=keep)
            if id != keep and id in corrections.edits:
                corrections.edits[keep] = _overlaid(corrections.edits.pop(id), corrections.edits.get(keep, Edit()))
        corrections.pins |= {key: keep for key, id in corrections.pins.items() if id in others}
        pairs = ({keep if id in others else id for id in pair} for pair in corrections.apart)
        corrections.apart = sorted({(min(pair), max(pair)) for pair in pairs if len(pair) == 2})


def split(database: Database, settings: Settings, id: str, paper_ids: Collection[str], new_id: str = "") -> str:
    """Gives some of an expert's papers to another, and returns that one's id."""
    if not are_usable_ids([new_id]):
        raise InvalidInputError(f"An id can have {MAX_ID_CHARACTERS} characters, all printable. Choose another.")
    with changing(database, settings) as workspace:
        theirs = {work.id for work, _ in _seats(workspace, id)}
        if strangers := set(paper_ids) - theirs:
            raise NotFoundError(f"{id} is not an author of {min(strangers)!r}. `convene person show` lists the papers.")
        if theirs == set(paper_ids) or new_id == id:
            raise InvalidInputError(f"That would leave {id} as one person. Name only the other person's papers and id.")
        pins = workspace.after.corrections.pins
        new_id = new_id or _unused_id(workspace, id)
        _pin(workspace, id, to=id)
        if people.exists(database, new_id):
            _pin(workspace, new_id, to=new_id)
        pins.pop(new_id, None)  # It may have been merged away.
        for work, place in _seats(workspace, id):
            if work.id in paper_ids:
                pins.update(dict.fromkeys(list(seat_keys(work))[place], new_id))
        _set_apart(workspace, id, new_id)
    return new_id


def keep_apart(database: Database, settings: Settings, first: str, second: str) -> None:
    """Settles a doubt, or undoes the merge of a source's id into `first`."""
    if first == second:
        raise InvalidInputError(f"{first} is named twice. Name two experts.")
    with changing(database, settings) as workspace:
        pins = workspace.after.corrections.pins
        _pin(workspace, first, to=first)
        if pins.get(second) == first:
            pins[second] = second
        else:
            _pin(workspace, second, to=second)
        _set_apart(workspace, first, second)


def forget(database: Database, settings: Settings, id: str) -> None:
    with changing(database, settings) as workspace:
        seats = list(_seats(workspace, id))
        workspace.open([work.id for work, _ in seats])
        known_as = [work.authors[place] for work, place in seats]
        namesakes = [each for each in workspace.namesakes(set(map(block_of, known_as))) if each.id != id]
        erased = Erased(workspace.after.corrections)
        held = papers.gather(workspace, [entry for work, _ in seats for entry in workspace.after.entries[work.id]])
        for work, place in seats:
            for entry in workspace.after.entries[work.id]:
                if (current := held.get(entry.key)) and (author := _counterpart(work, place, current)):
                    erased.add(author, entry.item, any(compatible(author, other) for other in namesakes))
                    if item := without(current.item, [author]):
                        held[entry.key] = replace(current, item=item)
                    else:
                        del held[entry.key]
        erased.save()
        papers.regroup(workspace, held)
        drop_corrections(workspace, id)
        shutil.rmtree(downloads(settings), ignore_errors=True)
        discard_scratch_home(settings)
        workspace.wants_new_store = bulk.holds_only_ours(database)


def _seats(workspace: Workspace, id: str) -> Iterator[tuple[Outline, int]]:
    if not people.exists(workspace.database, id):
        raise people.unknown(workspace.database, id)
    workspace.find_people([id])
    workspace.corrected.add(id)
    for work in workspace.before.works.values():
        yield from ((work, place) for place, expert in enumerate(work.experts) if expert == id)


def _pin(workspace: Workspace, id: str, to: str) -> None:
    """Fixes who an expert's authorships belong to, since a made-up or inferred id may change with the data."""
    pins = workspace.after.corrections.pins
    for work, place in _seats(workspace, id):
        author, seats = work.authors[place], list(seat_keys(work))[place]
        if not author.id or not pins.keys().isdisjoint(seats):
            pins.update(dict.fromkeys(seats, to))
        elif author.id != to or not is_native(to):
            pins[author.id] = to


def _set_apart(workspace: Workspace, first: str, second: str) -> None:
    corrections = workspace.after.corrections
    corrections.apart = sorted({*corrections.apart, (min(first, second), max(first, second))})
    workspace.corrected |= {first, second}


def _cleaned(edit: Edit) -> Edit:
    if edit.orcid and not orcid_in(edit.orcid):
        raise InvalidInputError(f"{edit.orcid!r} is not an ORCID. Write it like 0000-0002-1825-0097.")
    if len(edit.name or "") > MAX_NAME_CHARACTERS:
        raise InvalidInputError(f"A name can have {MAX_NAME_CHARACTERS} characters. Shorten it.")
    if sum(map(len, [edit.biography or "", *(edit.skills or ()), *(edit.orgs or ())])) > MAX_TEXT_CHARACTERS:
        raise InvalidInputError(f"An edit can have {MAX_TEXT_CHARACTERS:,} characters in all. Shorten it.")
    return replace(
        edit,
        name=edit.name and plain(edit.name),
        orcid=edit.orcid and orcid_in(edit.orcid),
        orgs=edit.orgs and distinct(edit.orgs),
        skills=edit.skills and distinct([skill for given in edit.skills for skill in given.split(";")]),
        biography=edit.biography and plain(edit.biography),
    )


def _overlaid(under: Edit, over: Edit) -> Edit:
    return replace(under, **{field: value for field, value in asdict(over).items() if value is not None})


def _unused_id(workspace: Workspace, id: str) -> str:
    pins = workspace.after.corrections.pins
    number = 2
    while (new := f"{id}-{number}") in pins or new in pins.values() or people.exists(workspace.database, new):
        number += 1
    return new


def _counterpart(work: Outline, place: int, entry: Entry) -> Author | None:
    """The same author in one of the paper's sources, which may spell the name another way."""
    author = work.authors[place]
    others = work.authors[:place] + work.authors[place + 1 :]
    candidates = [each for each in authors_of(entry.item) if each not in others]
    same = (each for each in candidates if each == author or (each.id and each.id == author.id))
    return next(same, None) or next((each for each in candidates if compatible(author, each)), None)


def drop_corrections(workspace: Workspace, id: str) -> None:
    corrections = workspace.after.corrections
    corrections.edits.pop(id, None)
    corrections.pins = {key: expert for key, expert in corrections.pins.items() if expert != id}
    corrections.apart = [pair for pair in corrections.apart if id not in pair]
