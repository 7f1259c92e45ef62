"""Scores each candidate by their own record, and by how promising their past collaborators look."""

import warnings

import torch
from torch import Tensor, nn

from ml.features import EDGE_KINDS
from ml.models.network import Network
from ml.networks.export import Shapes, exported

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # Its use of torch.jit is no user's concern.
    from torch_geometric.nn import DenseGraphConv

ROUNDS = 2
WIDTH = 64
MESSAGE_WIDTH = 16


class Reranker(nn.Module):
    """Subgraphs are small and well connected, so dense matrices beat edge lists."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.own, self.field = nn.Linear(features, WIDTH), nn.Linear(features, WIDTH, bias=False)
        self.encode = nn.Sequential(nn.SiLU(), nn.Dropout(0.1), nn.Linear(WIDTH, WIDTH))
        self.rounds = nn.ModuleList(_Round() for _ in range(ROUNDS))
        self.scorers = nn.ModuleList(nn.Sequential(nn.SiLU(), nn.Linear(WIDTH, 1)) for _ in range(ROUNDS + 1))

    def forward(self, nodes: Tensor, edges: Tensor, in_pool: Tensor) -> list[Tensor]:
        """Logits before any message and after each round. The pool comes first, and only it sends messages."""
        senders = in_pool.shape[1]
        absent = torch.where(in_pool, 0.0, -1e4)[..., None]
        nodes = (nodes - self.mean) / self.spread
        states = self.encode(self.own(nodes) + self.field((nodes[:, :senders] + absent).amax(1, keepdim=True)))
        logits = [self.scorers[0](states)]
        for round_, scorer in zip(self.rounds, self.scorers[1:], strict=True):
            states = round_(states, edges, torch.softmax(logits[-1][:, :senders] + absent, dim=1))
            logits.append(scorer(states))
        return [each.squeeze(-1) - 4 for each in logits]  # Starts near the rate at which candidates are members.

    def compiled(self) -> Network:
        shapes: Shapes = {
            "nodes": ["people", len(self.mean)],
            "edges": [EDGE_KINDS, "people", "people"],
            "pool": ["pool"],
        }
        return exported(_Serving(self), shapes)


class _Serving(nn.Module):
    def __init__(self, reranker: Reranker) -> None:
        super().__init__()
        self.reranker = reranker

    def forward(self, nodes: Tensor, edges: Tensor, pool: Tensor) -> Tensor:
        """The probabilities of one subgraph. `pool` has a 1 for each person in the pool."""
        return torch.sigmoid(self.reranker(nodes[None], edges[None], pool[None] > 0)[-1][0])


class _Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.speak = nn.Linear(WIDTH, MESSAGE_WIDTH - 1)
        self.listen = nn.ModuleList(DenseGraphConv(MESSAGE_WIDTH, MESSAGE_WIDTH) for _ in range(EDGE_KINDS))
        self.summarise = nn.Linear(WIDTH, WIDTH, bias=False)
        self.hear = nn.Linear(WIDTH + EDGE_KINDS * MESSAGE_WIDTH, WIDTH)
        self.update = nn.Sequential(nn.SiLU(), nn.Linear(WIDTH, WIDTH))

    def forward(self, states: Tensor, edges: Tensor, promise: Tensor) -> Tensor:
        """A message counts as much as its sender's share of the current scores."""
        promise = nn.functional.pad(promise, (0, 0, 0, states.shape[1] - promise.shape[1]))
        said = nn.functional.pad(torch.tanh(self.speak(states)), (0, 1), value=1.0) * promise * 20
        heard = torch.cat([listen(said, edges[:, kind]) for kind, listen in enumerate(self.listen)], dim=-1)
        heard = heard.sign() * heard.abs().log1p()
        mood = self.summarise(promise.transpose(1, 2) @ states)
        updated: Tensor = states + self.update(self.hear(torch.cat([states, heard], dim=-1)) + mood)
        return updated
