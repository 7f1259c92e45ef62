"""Neo4j: the schema, every Cypher query, and the managed local server."""
