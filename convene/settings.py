"""Where a network lives, read from the environment."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import platformdirs


@dataclass(frozen=True)
class Settings:
    home: Path
    """One network: its managed database, index and models."""
    cache: Path = field(default_factory=lambda: platformdirs.user_cache_path("convene"))
    """Downloads, shared by all of the user's homes."""
    neo4j_uri: str | None = None
    """Another Neo4j to use in place of the managed one."""
    neo4j_user: str = "neo4j"
    neo4j_password: str | None = field(default=None, repr=False)
    maven_mirror: str | None = None
    """A Maven repository to fetch Neo4j's jars from, in place of the central one."""

    @classmethod
    def from_environment(cls) -> Self:
        variable = os.environ.get
        return cls(
            home=Path(variable("CONVENE_HOME") or platformdirs.user_data_path("convene")).expanduser().resolve(),
            cache=Path(variable("CONVENE_CACHE") or platformdirs.user_cache_path("convene")).expanduser().resolve(),
            neo4j_uri=variable("CONVENE_NEO4J_URI") or None,
            neo4j_user=variable("CONVENE_NEO4J_USER") or "neo4j",
            neo4j_password=variable("CONVENE_NEO4J_PASSWORD") or None,
            maven_mirror=variable("CONVENE_MAVEN_MIRROR") or None,
        )
