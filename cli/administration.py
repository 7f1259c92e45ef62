"""What the admin RPCs do. It is here since only this layer knows both the loader and the server."""

from collections.abc import Iterator
from contextlib import contextmanager

from cli.refreshing import Refresh
from convene.errors import ConveneError, InvalidInputError, NotFoundError
from convene.records import Author, Profile, Record
from convene.v1 import admin_pb2 as pb
from etl import corrections, runs, sources
from etl.ingest import Summary, ingest
from etl.network.model import Edit
from etl.readers.entries import checked
from etl.readers.people import author
from etl.readers.text import distinct
from server.library import Library

USUAL_SOURCE = "api"


class Administration:
    def __init__(self, library: Library) -> None:
        self._library, self._network = library, (library.database, library.settings)
        self._refresh: Refresh | None = None

    def upsert_records(self, request: pb.UpsertRecordsRequest) -> pb.UpsertRecordsResponse:
        source = request.source.strip() or USUAL_SOURCE
        items = [
            *(checked(_record(each), source, f"records[{index}]") for index, each in enumerate(request.records)),
            *(checked(_profile(each), source, f"profiles[{index}]") for index, each in enumerate(request.profiles)),
        ]
        with self._indexed():
            summary = ingest(*self._network, items, source)
        rejections = [pb.Rejection(place=each.place, cause=each.cause) for each in summary.examples]
        return pb.UpsertRecordsResponse(changes=_changes(summary), rejections=rejections)

    def drop_source(self, request: pb.DropSourceRequest) -> pb.DropSourceResponse:
        with self._indexed():
            return pb.DropSourceResponse(changes=_changes(sources.drop(*self._network, request.source)))

    def edit_person(self, request: pb.EditPersonRequest) -> pb.EditPersonResponse:
        given = request.HasField
        edit = Edit(
            name=request.name if given("name") else None,
            orcid=request.orcid if given("orcid") else None,
            orgs=list(request.organizations.values) if given("organizations") else None,
            skills=list(request.skills.values) if given("skills") else None,
            biography=request.biography if given("biography") else None,
            available=request.available if given("available") else None,
        )
        if edit == Edit() and not request.drop_earlier:
            raise InvalidInputError("The edit is empty. Set a field, such as `available`.")
        with self._indexed():
            corrections.edit(*self._network, request.id, edit, request.drop_earlier)
        return pb.EditPersonResponse()

    def merge_people(self, request: pb.MergePeopleRequest) -> pb.MergePeopleResponse:
        if not request.others:
            raise InvalidInputError("There is nobody to merge. Name the person's other ids in `others`.")
        with self._indexed():
            corrections.merge(*self._network, request.keep, list(request.others))
        return pb.MergePeopleResponse()

    def split_person(self, request: pb.SplitPersonRequest) -> pb.SplitPersonResponse:
        if not request.papers:
            raise InvalidInputError("There is nothing to split off. Name the other person's papers in `papers`.")
        with self._indexed():
            id = corrections.split(*self._network, request.id, list(request.papers), request.to)
        return pb.SplitPersonResponse(id=id)

    def forget_person(self, request: pb.ForgetPersonRequest) -> pb.ForgetPersonResponse:
        with self._indexed():
            corrections.forget(*self._network, request.id)
        return pb.ForgetPersonResponse()

    def start_refresh(self, request: pb.StartRefreshRequest) -> pb.StartRefreshResponse:
        if self._refresh and self._refresh.is_running:
            raise ConveneError("A refresh is already running. Follow it with WatchRefresh.")
        if unknown := set(request.sources) - sources.registered(self._library.database).keys():
            raise NotFoundError(f"No source {min(unknown)!r} is registered. `convene status` lists the sources.")
        self._refresh = Refresh(self._library.settings, request.sources, request.allow_large_removal)
        return pb.StartRefreshResponse()

    def watch_refresh(self, _: pb.WatchRefreshRequest) -> Iterator[pb.WatchRefreshResponse]:
        if not self._refresh:
            raise NotFoundError("This server has started no refresh. Start one with StartRefresh.")
        for event in self._refresh.events():
            if isinstance(event, runs.Run):
                changes = _changes(event.summary) if event.summary else None
                source = pb.RefreshedSource(name=event.source, changes=changes, error=event.error or "")
                yield pb.WatchRefreshResponse(source=source)
            else:
                yield pb.WatchRefreshResponse(progress=event)

    def close(self) -> None:
        if self._refresh:
            self._refresh.stop()

    @contextmanager
    def _indexed(self) -> Iterator[None]:
        yield
        self._library.sync()


def _author(given: pb.Author) -> Author:
    return author(given.name, given.id, given.orcid, list(given.organizations))


def _record(given: pb.Record) -> Record:
    authors = [_author(each) for each in given.authors]
    return Record(
        given.id, authors, given.title, given.abstract, given.year or None, given.venue, given.doi, list(given.skills)
    )


def _profile(given: pb.Profile) -> Profile:
    available = given.available if given.HasField("available") else None
    return Profile(_author(given.person), distinct(list(given.skills)), given.biography, available)


def _changes(summary: Summary) -> pb.Changes:
    return pb.Changes(
        added=summary.added,
        updated=summary.updated,
        unchanged=summary.unchanged,
        duplicates=sum(summary.duplicates.values()),
        rejected=sum(summary.rejected.values()),
        removed=summary.removed,
    )
