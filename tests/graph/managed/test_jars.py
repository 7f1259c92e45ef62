import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from convene.errors import UnavailableError
from convene.settings import Settings
from graph.managed import jars

JAR = b"a whole jar" * 1000
CHECKSUMS = {"org/example/a.jar": hashlib.sha256(JAR).hexdigest()}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, length, body = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def mirror(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.reply = [], (200, len(JAR), JAR)
        address = f"http://127.0.0.1:{server.server_port}/maven/"
        server.settings = Settings(home=tmp_path / "home", cache=tmp_path / "cache", maven_mirror=address)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_jar_is_downloaded_once_and_again_only_if_damaged(mirror):
    (jar,) = jars.fetch(mirror.settings, CHECKSUMS)
    jars.fetch(mirror.settings, CHECKSUMS)
    assert mirror.requests == ["/maven/org/example/a.jar"]

    jar.write_bytes(JAR[::-1])
    jars.fetch(mirror.settings, CHECKSUMS)
    assert jar.read_bytes() == JAR


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, len(JAR), JAR[:99]), "connection"),
        ((200, 99, JAR[:99]), "checksum"),
        ((503, 0, b""), "503"),
    ],
    ids=["broken off", "other content", "server error"],
)
def test_a_broken_download_is_never_kept(mirror, reply, cause):
    whole, mirror.reply = mirror.reply, reply
    with pytest.raises(UnavailableError, match=f"{cause}.*CONVENE_MAVEN_MIRROR"):
        jars.fetch(mirror.settings, CHECKSUMS)
    assert not any(path.is_file() for path in mirror.settings.cache.rglob("*"))

    mirror.reply = whole
    assert jars.fetch(mirror.settings, CHECKSUMS)[0].read_bytes() == JAR


def test_a_first_start_gives_up_early_and_hides_the_mirrors_password(mirror, run_convene):
    mirror.reply = (404, 0, b"")
    address = mirror.settings.maven_mirror.replace("//", "//me:secret@")
    result = run_convene(mirror.settings, "db", "start", check=False, env={"CONVENE_MAVEN_MIRROR": address})

    assert "Cannot download Neo4j" in result.stderr
    assert "secret" not in result.stderr
    assert len(mirror.requests) < len(jars.pinned()) / 2
