"""A Neo4j Community server for one home, run without Docker and without a system Java."""
