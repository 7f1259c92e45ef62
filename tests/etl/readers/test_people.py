import pytest

from etl.readers.people import author, members


@pytest.mark.parametrize(
    "written",
    [
        "M&uuml;ller, Jan",
        "Jan M&#252;ller",
        "Jan M&amp;uuml;ller",
        r"M{\"u}ller, Jan",
        r"Jan M\"{u}ller",
        "Jan  Mu\u0308ller",
    ],
)
def test_spellings_of_one_name(written):
    assert author(written).name == "Jan Müller"


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Lee, Ann; M&uuml;ller, Jan;", ["Ann Lee", "Jan Müller"]),
        ("Ann Lee, Bo Ray, and Cy Dunn", ["Ann Lee", "Bo Ray", "Cy Dunn"]),
        ("Ann Lee, Bo Ray", ["Ann Lee", "Bo Ray"]),
        ("Lee, Ann and Ray, Bo", ["Ann Lee", "Bo Ray"]),
        ("van Dam, Jan Kees", ["Jan Kees van Dam"]),
        ("Lee, A. B., Ray, B., Jr., & Dunn, C.", ["A. B. Lee", "B. Ray Jr.", "C. Dunn"]),
        ("Lee AB, de la Ray B, O'Dunn CD.", ["AB Lee", "B de la Ray", "CD. O'Dunn"]),
        ("Ann Lee\nBo Ray", ["Ann Lee", "Bo Ray"]),
        ("['Lee, Ann', \"Cy O'Dunn\"]", ["Ann Lee", "Cy O'Dunn"]),
        ("Ann LEE", ["Ann LEE"]),
        ("Ann Lee, PhD", ["Ann Lee"]),
        ("Ann Lee et al.", ["Ann Lee"]),
        ("[Anonymous]", [""]),
    ],
)
def test_members(cell, names):
    assert [person.name for person in members(cell)] == names


def test_a_handle_is_an_id_and_a_name_is_not():
    assert [person.id for person in members("p1, ann_lee") + members("Hinton; 王伟")] == ["p1", "ann_lee", "", ""]
