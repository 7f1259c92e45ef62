import pytest

from etl.readers import read


@pytest.fixture
def load(tmp_path):
    """Reads text or bytes from a file whose name, by default, tells nothing."""

    def load(content, name="export", **columns):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read(path, columns))

    return load
