"""Users' own tables: past work, and rosters of people."""

import re
from collections.abc import Mapping
from dataclasses import replace

from convene.records import Profile, Record
from etl.readers.entries import Entry, Fault
from etl.readers.people import author, members, share_addresses
from etl.readers.tables import Layout
from etl.readers.text import in_columns, keywords, split_list, year_in

_SKILLS = (
    *("skills", "skill", "required skills", "expertise", "areas of expertise", "keywords", "author keywords"),
    *("research interests", "interests", "research areas", "topics", "tags", "manual tags", "subjects"),
)
_ORGANIZATION = (
    *("org", "organization", "organisation", "institution", "affiliation", "university", "employer", "company"),
)
_AUTHORS = (
    *("authors", "author", "author(s)", "author names", "members", "member", "team members", "investigators"),
    *("participants", "players", "researchers", "contributors", "creators", "people", "experts"),
)

WORK = Layout(
    {
        "id": ("id", "paper id", "record id", "project id", "grant id", "team id", "match id", "game id"),
        "title": (
            *("title", "paper title", "article title", "document title", "item title", "primary title"),
            *("project title", "project name", "project", "grant title", "name"),
        ),
        "abstract": ("abstract", "abstract note", "summary", "description", "project description"),
        "authors": _AUTHORS,
        "lead": ("lead", "leader", "pi", "principal investigator", "project lead", "team lead"),
        "author_ids": ("author ids", "author id", "member ids", "member id"),
        "orgs": (*(name + ending for ending in ("s", "") for name in _ORGANIZATION), "author affiliations"),
        "orcids": ("orcids", "orcid"),
        "year": ("year", "publication year", "pub year", "start year", "date", "publication date", "start date"),
        "venue": ("venue", "journal", "source title", "publication title", "journal/book", "conference", "booktitle"),
        "doi": ("doi", "item doi"),
        "skills": _SKILLS,
    },
    [{people, subject} for people in ("authors", "author_ids") for subject in ("title", "abstract", "skills")],
)
# Beside a column of names, "team" is more likely a person's unit, so a roster is tried before this.
WORK_BY_TEAM = replace(
    WORK, headers={**WORK.headers, "authors": ("team",)}, needs=[*WORK.needs, {"lead", "title"}, {"lead", "abstract"}]
)
ROSTER = Layout(
    {
        "id": ("id", "person id", "expert id", "staff id", "employee id", "reviewer id"),
        "name": ("name", "full name", "display name", "person", "expert", "researcher", "reviewer", "employee"),
        "given": ("first name", "given name", "forename", "first"),
        "family": ("last name", "family name", "surname", "last"),
        "org": _ORGANIZATION,
        "orcid": ("orcid", "orcid id"),
        "skills": _SKILLS,
        "biography": ("biography", "bio", "profile", "about", "summary", "description"),
        "available": ("available", "availability", "is available"),
    },
    [{name, fact} for name in ("name", "family") for fact in ("skills", "org", "biography", "available", "orcid")],
)

_YES = re.compile(r"y(es)?|true|x|[✓✔]|available|free|(full|part).time|(?=.*[1-9])[\d.,]+ ?%?", re.IGNORECASE)
_NO = re.compile(r"no?|false|(un|not )available|busy|away|retired|(on )?(leave|sabbatical)|[0.,]+ ?%?", re.IGNORECASE)


def work(cells: Mapping[str, str]) -> Entry:
    people = members(cells["authors"])
    ids, orcids, orgs = (in_columns(cells[field]) for field in ("author_ids", "orcids", "orgs"))
    if ids and people and len(ids) != len(people):
        return Fault("the authors and their ids differ in number", cells["title"])
    if ids:
        names = [person.name for person in people] or [""] * len(ids)
        people = [author(name, id) for name, id in zip(names, ids, strict=True)]
    if len(orcids) == len(people):
        for person, orcid in zip(people, orcids, strict=True):
            person.orcid = author("", orcid=orcid).orcid
    if len(orgs) == len(people):
        for person, org in zip(people, orgs, strict=True):
            person.orgs = split_list(org)
    else:
        share_addresses(people, orgs)
    listed = {person.name for person in people}
    return Record(
        id=cells["id"],
        authors=[lead for lead in members(cells["lead"]) if lead.name not in listed] + people,
        title=cells["title"],
        abstract=cells["abstract"],
        year=year_in(cells["year"]),
        venue=cells["venue"],
        doi=cells["doi"],
        skills=keywords(cells["skills"]),
    )


def profile(cells: Mapping[str, str]) -> Entry:
    name = cells["name"]
    if cells["family"] and (cells["given"] or cells["family"] not in name):
        name = f"{cells['family']}, {cells['given'] or name}"
    stated = cells["available"].rstrip(".")
    if stated and not (_YES.fullmatch(stated) or _NO.fullmatch(stated)):
        return Fault("availability is neither yes nor no", stated)
    return Profile(
        person=author(name, cells["id"], cells["orcid"], split_list(cells["org"])),
        skills=keywords(cells["skills"]),
        biography=cells["biography"],
        available=bool(_YES.fullmatch(stated)) if stated else None,
    )
