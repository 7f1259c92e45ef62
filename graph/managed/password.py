"""The managed server's generated password."""

import hashlib
import secrets
import shutil
from pathlib import Path

USER = "neo4j"
HASH_ROUNDS = 1024


def generate(data: Path) -> str:
    """Gives the server a new password, at its first start or when the old one is lost. The graph is untouched."""
    password = secrets.token_hex(24)
    # Users live in the system database, which the server rebuilds from auth.ini.
    shutil.rmtree(data / "databases" / "system", ignore_errors=True)
    (data / "dbms").mkdir(parents=True, exist_ok=True)
    (data / "dbms" / "auth.ini").write_text(_credentials(password))
    return password


def _credentials(password: str) -> str:
    """What `neo4j-admin dbms set-initial-password` writes, with no second JVM and no password in the process list."""
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(HASH_ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return f"{USER}:SHA-256,{digest.hex()},{salt.hex()},{HASH_ROUNDS}:\n"
