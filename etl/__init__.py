"""From files and services to the graph: read, normalise, resolve, label, load, refresh."""
