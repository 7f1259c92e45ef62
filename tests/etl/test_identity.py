import pytest
from hypothesis import given
from hypothesis import strategies as st

from convene.records import Author
from etl.identity import Mention, block_of, compatible, is_native, likely_duplicates, resolve
from etl.readers.people import author

ORCID, OTHER_ORCID = "0000-0002-1825-0097", "0000-0001-5109-3700"


def mentions_of(*papers):
    lists = [[author(person) if isinstance(person, str) else person for person in paper] for paper in papers]
    return [Mention(f"p{number}", person, people, 2020) for number, people in enumerate(lists) for person in people]


def first_authors(*papers):
    mentions = mentions_of(*papers)
    return [id for id, one in zip(resolve(mentions), mentions, strict=True) if one.author is one.coauthors[0]]


def pattern(*papers):
    """ "aab" means that the first authors of the first two papers are one person, and that of the third another."""
    ids = first_authors(*papers)
    return "".join("abcdef"[list(dict.fromkeys(ids)).index(id)] for id in ids)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Müller, J.", "Jan Müller", True),
        ("Jan Mueller", "JAN MÜLLER", True),
        ("Ma, KL", "Kwan-Liu Ma", True),
        ("Zhi-Wei Zhang", "Zhiwei Zhang", True),
        ("de Miranda Mota, C.M.", "Caroline Maria de Miranda Mota", True),
        ("Chris Lee", "Christopher Lee Jr.", True),
        ("Jan Müller", "Jana Müller", False),
        ("Jin Su", "Jinsong Su", False),
        ("A. B. Lee", "A. C. Lee", False),
        ("Ana Maria Silva", "Ana Marta Silva", False),
        ("Li Xue", "Li Xu", False),
        ("王伟", "王薇", False),
        ("", "", False),
    ],
)
def test_compatible(a, b, expected):
    assert compatible(author(a), author(b)) == compatible(author(b), author(a)) == expected


def test_coauthors_join_an_initial_to_a_full_name():
    assert pattern(["Müller, J.", "Lee, A.", "Ray, B."], ["Jan Müller", "Ann Lee", "Bo Ray"]) == "aa"


def test_a_common_name_needs_something_in_common():
    assert pattern(["Wei Wang", "Ann Lee"], ["Wei Wang", "Bo Ray"], ["Wei Wang", "Ann Lee"]) == "aba"
    assert pattern(["Maria Garcia", "Ann Lee"], ["Maria Garcia", "Bo Ray"]) == "ab"
    at = [Author("Wei Wang", orgs=[org]) for org in ("University of Examplia", "Sample College")]
    assert pattern([at[0]], [at[1]], [at[0]]) == "aba"


def test_a_rare_name_is_enough():
    assert pattern(["Ottilie Quillfeather", "Ann Lee"], ["Ottilie Quillfeather", "Bo Ray"]) == "aa"


def test_an_initial_that_fits_two_people_equally_joins_neither():
    assert pattern(["Jan Quill", "Cy Dunnock"], ["Jana Quill", "Cy Dunnock"], ["J. Quill", "Cy Dunnock"]) == "abc"
    assert pattern(["Jan Quill", "Cy Dunnock"], ["Jana Quill", "Bo Ray"], ["J. Quill", "Cy Dunnock"]) == "aba"


def test_two_authors_of_one_paper_are_two_people():
    assert len(set(resolve(mentions_of(["Jan Quill", "J. Quill"])))) == 2


@pytest.mark.parametrize(
    "pair",
    [
        ({"id": "a1"}, {"id": "a2"}),
        ({"id": "scopus:1"}, {"id": "scopus:2"}),
        ({"orcid": ORCID}, {"orcid": OTHER_ORCID}),
    ],
)
def test_a_name_never_overrides_an_id(pair):
    papers = [[Author("Ottilie Quillfeather", **ids), "Cy Dunnock"] for ids in (*pair, {})]
    assert pattern(*papers) == "abc"


def test_an_orcid_joins_sources_and_names_and_the_native_id_wins():
    people = [Author("Ann Lee", "openalex:A1", ORCID), Author("Ann Ray", "a1", ORCID), Author("A. Lee", orcid=ORCID)]
    assert first_authors(*([person] for person in [*people, Author("Ann Lee", "openalex:A1")])) == ["a1"] * 4


def test_native_ids_stand_even_with_one_orcid():
    assert first_authors([Author("Ann Lee", "a1", ORCID)], [Author("Ann Lee", "a2", ORCID)]) == ["a1", "a2"]


def test_a_pinned_id_stands_like_a_native_one():
    people = [Author("Ann Lee", "scopus:1", ORCID), Author("Ann Lee", "openalex:A1", ORCID)]
    assert resolve([Mention("p1", people[0], pinned=True), Mention("p2", people[1])]) == ["scopus:1"] * 2


def test_ids_of_two_sources_are_joined_by_more_than_a_name():
    scopus, openalex = Author("Ottilie Quillfeather", "scopus:1"), Author("Ottilie Quillfeather", "openalex:A1")
    assert pattern([scopus, "Cy Dunnock"], [openalex, "Bo Ray"]) == "ab"
    assert first_authors([scopus, "Cy Dunnock"], [openalex, "Cy Dunnock"]) == ["openalex:A1"] * 2


def test_a_roster_row_joins_its_only_namesake():
    row = Mention("roster", Author("Wei Wang"))
    assert resolve([row, *mentions_of([Author("Wei Wang", "w1")])]) == ["w1", "w1"]
    assert len(set(resolve([row, *mentions_of([Author("Wei Wang", "w1")], [Author("Wei Wang", "w2")])]))) == 3


def test_a_later_paper_leaves_a_made_up_id_alone():
    first = Mention("z", Author("O. Quillfeather"), [Author("O. Quillfeather")], 2001)
    later = Mention("a", Author("Ottilie Quillfeather"), [Author("Ottilie Quillfeather")], 2002)
    assert resolve([first, later]) == resolve([first]) * 2


def test_two_papers_of_a_huge_collaboration():
    names = [f"Ann Member{number}" for number in range(3000)]
    assert len(set(resolve(mentions_of(names, names)))) == 3000


def test_is_native():
    assert [is_native(id) for id in ("a1", "staff:7", "", "openalex:A1", "doi:10.1/x")] == [True, True, *[False] * 3]


def test_likely_duplicates():
    people = [
        Author("Ann Lee", "a", ORCID),
        Author("A. Lee", "b"),
        Author("Ann Lee", "c", OTHER_ORCID),
        Author("Ann Ray", "d", ORCID),
        Author("Bo Lee", "e"),
    ]
    assert likely_duplicates(reversed(people)) == [
        ("a", "b", "matching names"),
        ("a", "d", "the same ORCID"),
        ("b", "c", "matching names"),
    ]


def test_a_crowded_name_gives_few_pairs():
    assert len(likely_duplicates(Author("Wei Wang", f"w{number}") for number in range(1000))) < 20_000


AUTHORS = st.builds(
    Author,
    name=st.sampled_from(["Wei Wang", "W. Wang", "Wen Wang", "Jan Quill", "J. Quill", "Jana Quill", "Cy Dunnock"]),
    id=st.sampled_from([""] * 8 + ["a1", "a2", "scopus:1", "scopus:2", "openalex:A1"]),
    orcid=st.sampled_from([""] * 6 + [ORCID, OTHER_ORCID]),
    orgs=st.sampled_from([[], ["University of Examplia"], ["Sample College"]]),
)
PAPERS = st.lists(st.lists(AUTHORS, min_size=1, max_size=4, unique_by=lambda one: one.name), min_size=2, max_size=40)


@given(PAPERS, st.randoms(use_true_random=True))
def test_order_does_not_matter_and_native_ids_stand(papers, random):
    mentions = mentions_of(*papers)
    ids = resolve(mentions)
    order = random.sample(range(len(mentions)), len(mentions))
    assert resolve(mentions[place] for place in order) == [ids[place] for place in order]
    assert all(id == one.author.id for id, one in zip(ids, mentions, strict=True) if is_native(one.author.id))


@given(PAPERS)
def test_a_block_resolves_alone_as_in_the_whole(papers):
    mentions = mentions_of(*([Author(one.name, orgs=one.orgs) for one in paper] for paper in papers))
    whole = dict(zip(map(id, mentions), resolve(mentions), strict=True))
    block = [mention for mention in mentions if block_of(mention.author) == "wang w"]
    assert resolve(block) == [whole[id(mention)] for mention in block]
