"""Retrieval, the team generators, the reranker, team assembly, training and evaluation."""

import os

# Both report their use by default, and read these once, on import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
