"""Who is who by ids alone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from convene.records import Author

USER = ""
ORCID = "orcid"
ISSUERS = (USER, "openalex", "scopus", "wos", "acl", "dblp", "aminer", ORCID)
"""An expert takes the id of the first of these that has one."""
RECORD_PREFIXES = ("doi:", "pmid:", "record:")


def issuer_of(id: str) -> str:
    prefix, colon, _ = id.partition(":")
    return prefix if colon and prefix in ISSUERS else USER


def is_native(id: str) -> bool:
    """Whether the user chose this id, of a person or a record."""
    return bool(id) and issuer_of(id) == USER and not id.startswith(RECORD_PREFIXES)


def preferred(ids: dict[str, str]) -> str:
    return ids[min(ids, key=ISSUERS.index)]


class Register:
    """Joins the ids that share an ORCID, except that two of the user's own ids are always two people."""

    def __init__(self, authors: Iterable[Author], pinned: Collection[str]) -> None:
        orcids: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for author in authors:
            if author.id:
                counts = orcids[author.id]
                if author.orcid:
                    counts[f"{ORCID}:{author.orcid}"] += 1

        self._ids: dict[str, dict[str, str]] = {}
        for id in sorted(orcids, key=lambda id: (id not in pinned and ISSUERS.index(issuer_of(id)), id)):
            own = {issuer_of(id): id} | ({USER: id} if id in pinned else {})
            if orcids[id]:
                # Only the commonest counts, or one mistyped ORCID would chain two people together.
                orcid = own[ORCID] = min(orcids[id], key=lambda orcid: (-orcids[id][orcid], orcid))
                holder = self._ids.setdefault(orcid, own)
                if USER not in own:
                    holder.setdefault(issuer_of(id), id)
                    own = holder
            self._ids[id] = own

    def ids_of(self, author: Author) -> dict[str, str]:
        """By issuer. All mentions of one person get the same dictionary."""
        if author.id:
            return self._ids[author.id]
        orcid = f"{ORCID}:{author.orcid}"
        return self._ids.setdefault(orcid, {ORCID: orcid}) if author.orcid else {}
