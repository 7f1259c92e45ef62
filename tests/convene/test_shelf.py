import pytest

from convene.shelf import Shelf


def test_a_failed_publication_leaves_the_current_version(tmp_path):
    shelf = Shelf(tmp_path)
    for text in ("first", "second"):
        with shelf.publishing() as folder:
            (folder / "file").write_text(text)
    with pytest.raises(RuntimeError), shelf.publishing() as folder:
        (folder / "file").write_text("third")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.glob("*/file")] == ["second"]
    assert (shelf.current() / "file").read_text() == "second"
