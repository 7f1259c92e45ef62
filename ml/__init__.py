"""Retrieval, the team generators, the reranker, team assembly, training and evaluation."""
