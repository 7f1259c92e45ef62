import pytest

from convene.phrases import organization_key, organizations_in

INSTITUTIONS = [
    [
        "University of Examplia",
        "Univ. of Examplia",
        "Dept. of Physics, University of Examplia",
        "UNIV EXAMPLIA,DEPT PHYS,EXAMPLETON,CO 80309",
        "Institute of Physics, The University of Examplia (UoE), 12 High St, Exampleton, UK. a@example.org",
        "Department of Physics University of Examplia",
    ],
    ["Examplia University", "Examplia Univ", "Examplia University School of Medicine"],
    ["Examplia State University"],
    ["Universität Zürich", "University of Zurich"],
    ["University of California, Berkeley", "UC Berkeley", "Univ Calif Berkeley, Dept Stat, Berkeley, CA"],
    ["University of California, Davis"],
    ["MIT", "CSAIL, Massachusetts Institute of Technology"],
    ["Acme", "Acme Inc.", "Acme GmbH, Hamburg, Germany"],
    ["Google", "Google Research", "AI Lab, Google LLC"],
    ["Department of Physics"],
]


def test_the_spellings_of_an_institution_meet_each_other_and_no_others():
    keys = [set(map(organization_key, spellings)) for spellings in INSTITUTIONS]

    assert [len(found) for found in keys] == [1] * len(INSTITUTIONS)
    assert len(set.union(*keys) - {""}) == len(INSTITUTIONS)


@pytest.mark.parametrize(
    "text", ["", " - ", "None", "N/A", "n/a", "Independent Researcher", "Independent researcher, Paris, France", "USA"]
)
def test_a_placeholder_is_no_organization(text):
    assert organization_key(text) == ""


def test_an_affiliation_may_name_several():
    found = organizations_in("Dept. of Art, Leipzig University, Univ. of Examplia; Acme")

    assert list(found.values()) == ["Leipzig University", "Univ. of Examplia", "Acme"]
