"""OpenAlex as its documentation describes it."""

from tests.etl.loopback import Loopback, Reply

BUDGET_SPENT = Reply(
    {"error": "Rate limit exceeded", "message": "Insufficient budget. Resets at midnight UTC."},
    429,
    (("Retry-After", "53578"),),
)
INSTITUTIONS = [
    {"id": "https://openalex.org/I1", "display_name": "University of Examplia", "ror": "0abcdef12"},
    {"id": "https://openalex.org/I2", "display_name": "University of Examplia Hospital", "ror": "0abcdef34"},
]


def work(number, authors=(1, 2), institution="I1", **fields):
    return {
        "id": f"https://openalex.org/W{number}",
        "title": f"Study {number}",
        "publication_year": 2020,
        "abstract_inverted_index": {"peat": [1], "On": [0]},
        "authorships": [
            {
                "author": {"id": f"https://openalex.org/A{author}", "display_name": f"Author Number{author}"},
                "institutions": [one for one in INSTITUTIONS if one["id"].endswith(institution)],
            }
            for author in authors
        ],
        **fields,
    }


class FakeOpenAlex(Loopback):
    def __init__(self, works):
        super().__init__()
        self.works = works

    def answer(self, request):
        kind, _, id = request.path.strip("/").partition("/")
        things = {"works": self.works, "institutions": INSTITUTIONS}.get(kind, [])
        if id:
            found = [thing for thing in things if thing["id"].endswith(f"/{id}") or f"ror:{thing.get('ror')}" == id]
            return Reply(found[0]) if found else Reply({"error": "Not found"}, 404)
        search = request.query.get("search", "").lower()
        things = [thing for thing in things if search in thing.get("display_name", thing.get("title") or "").lower()]
        return self._page(things, request.query) if kind == "works" else Reply({"results": things})

    def _page(self, works, query):
        size = int(query.get("per_page", 25))
        if size > 100:
            return Reply({"error": "Invalid query parameters error."}, 400)
        for condition in filter(None, query.get("filter", "").split(",")):
            name, _, value = condition.partition(":")
            if name == "from_publication_date":
                works = [work for work in works if work["publication_year"] >= int(value[:4])]
            elif name in {"authorships.institutions.lineage", "authorships.author.id", "topics.id"}:
                works = [work for work in works if f"/{value}'" in str(work.get(name.partition(".")[0]))]
            else:
                return Reply({"error": "Invalid query parameters error."}, 400)
        start = 0 if query["cursor"] == "*" else int(query["cursor"].removeprefix("after+"))
        fields = query["select"].split(",")
        results = [
            {field: work.get(field) for field in fields} | {"authorships": work["authorships"][:100]}
            for work in works[start : start + size]
        ]
        meta = {"count": len(works), "next_cursor": f"after+{start + size}" if results else None}
        return Reply({"meta": meta, "results": results})
