"""Benchmarks. `python -m bench` times every feature and every peer; see docs/speed.md."""
