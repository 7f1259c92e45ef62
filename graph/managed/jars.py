"""Neo4j's jars: pinned by checksum, downloaded once for the user."""

from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

from convene.errors import UnavailableError
from convene.settings import Settings

VERSION = "5.26.30"
DOWNLOAD_THREADS = 8


def pinned() -> dict[str, str]:
    """Each jar's SHA-256, by its path in a Maven repository, in class path order. Browser's is the last."""
    lines = files(__package__).joinpath("jars.txt").read_text().splitlines()
    return {path: checksum for checksum, path in map(str.split, lines)}


def fetch(settings: Settings, checksums: dict[str, str]) -> list[Path]:
    """The jars' files. Any that is missing from the cache, or damaged there, is downloaded."""
    import pooch
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL

    from convene.progress import progress

    pooch.get_logger().disabled = True
    repository = (settings.maven_mirror or MAVEN_CENTRAL_URL).rstrip("/")
    folder = settings.cache / "jars"
    folder.mkdir(parents=True, exist_ok=True)

    def fetch_one(path: str) -> Path:
        name = Path(path).name
        try:
            return Path(pooch.retrieve(f"{repository}/{path}", checksums[path], name, folder))
        except requests.HTTPError as error:  # Its own text holds the address, and so any password in it.
            cause = f"the repository answered {getattr(error.response, 'status_code', 'with an error')}"
        except requests.exceptions.SSLError:
            cause = "the repository's certificate is not trusted (REQUESTS_CA_BUNDLE names the trusted ones)"
        except requests.RequestException:
            cause = "the connection failed or broke off"
        except ValueError:
            cause = "its checksum is wrong"
        raise UnavailableError(
            f"Cannot download Neo4j's {name}: {cause}. The first start needs the network. Try again, "
            "set CONVENE_MAVEN_MIRROR to a Maven repository in reach, or set CONVENE_NEO4J_URI to your own Neo4j."
        )

    jars = []
    with progress(f"Fetching Neo4j {VERSION}", len(checksums)) as advance, ThreadPoolExecutor(DOWNLOAD_THREADS) as pool:
        for jar in pool.map(fetch_one, checksums):
            jars.append(jar)
            advance(1)
    return jars
