"""The T5 behind both team generators: one encoder reads the prompt, and a decoder for each writes experts."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import T5Config
from transformers.models.t5.modeling_t5 import T5Stack

from convene.errors import InvalidInputError
from ml.models.encoder import WIDTH
from ml.models.pretrained import pretrained
from ml.models.space import TOKEN_WIDTH, TRAITS

GENERATORS = ("ptf", "rag")
RETRIEVAL_CUES = 4
IMPOSSIBLE = -1e4
INPUT_SCALE = 20.0
"""T5's own embeddings are about this large in each dimension."""


class Context(NamedTuple):
    """What a decoder knows of B requests, each with V experts to choose from and R past teams.

    PTF is the case of one past team that is empty.
    """

    vector: Tensor
    """B by WIDTH: the request."""
    tokens: Tensor
    """B by V by TOKEN_WIDTH, with zeros for padding."""
    past_vectors: Tensor
    """B by R by WIDTH."""
    past_members: Tensor
    """B by R by V: 1 for a member."""
    past_cues: Tensor
    """B by R by RETRIEVAL_CUES, from which P(past team | request) is learnt."""


class Writer(nn.Module):
    def __init__(self, config: dict[str, Any], tokenizer: str, prompt_tokens: int, slots: int) -> None:
        super().__init__()
        self.shape = {"config": config, "tokenizer": tokenizer, "prompt_tokens": prompt_tokens, "slots": slots}
        self._slots = slots
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.enable_truncation(prompt_tokens)
        self._tokenizer.enable_padding()
        t5 = T5Config(**config)
        self.encoder = T5Stack(t5)
        self.decoders = nn.ModuleDict({name: Decoder(t5) for name in GENERATORS})

    @classmethod
    def from_pretrained(cls, name: str, layers: int | None, prompt_tokens: int, slots: int) -> Self:
        """Keeps the first `layers` of each stack."""
        t5, tokenizer = pretrained(name)
        if not isinstance(t5.config, T5Config):
            raise InvalidInputError(f"{name} is not a T5 model. Name one, or choose small, base or large.")
        depth = min(layers or len(t5.encoder.block), len(t5.encoder.block), len(t5.decoder.block))
        config = t5.config.to_diff_dict() | {"num_layers": depth, "use_cache": False, "is_encoder_decoder": False}
        writer = cls(config, tokenizer.backend_tokenizer.to_str(), prompt_tokens, slots)
        writer.encoder.load_state_dict(t5.encoder.state_dict(), strict=False)
        layers_alone = {key: value for key, value in t5.decoder.state_dict().items() if "embed_tokens" not in key}
        for name in GENERATORS:
            writer.decoder(name).stack.load_state_dict(layers_alone, strict=False)
        return writer

    def decoder(self, name: str) -> "Decoder":
        decoder = self.decoders[name]
        assert isinstance(decoder, Decoder)
        return decoder

    def read(self, prompts: Sequence[str]) -> Tensor:
        """Each prompt's states, averaged into a few slots: attending to all would cost more than decoding."""
        coded = self._tokenizer.encode_batch(list(prompts))
        ids, mask = torch.tensor([[one.ids, one.attention_mask] for one in coded], device=self.encoder.device).unbind(1)
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        slots = nn.functional.one_hot((mask.cumsum(1) - 1) * self._slots // mask.sum(1, keepdim=True), self._slots)
        shares = nn.functional.normalize((slots * mask[..., None]).float(), p=1, dim=1)
        memory: Tensor = shares.mT @ states
        return memory


class Decoder(nn.Module):
    """Its vocabulary is the experts' tokens and nothing else, so it can write only real people."""

    def __init__(self, t5: T5Config) -> None:
        super().__init__()
        t5 = copy.deepcopy(t5)
        t5.is_decoder, t5.vocab_size = True, 1
        self.stack = T5Stack(t5)
        self.embed = nn.Linear(TOKEN_WIDTH, t5.d_model)
        self.situate = nn.Linear(WIDTH, t5.d_model)
        self.aim = nn.Linear(t5.d_model, TOKEN_WIDTH + 4, bias=False)
        nn.init.zeros_(self.aim.weight)
        # It starts out aiming at the request and the members so far, and inclined to copy the past team.
        self.instinct = nn.Parameter(torch.tensor([0.0] * TRAITS + [15.0, 8.0, 0.0, 2.0]))
        self.trust = nn.Parameter(torch.tensor([1.5, 0.0, 0.0, 0.0]))

    def priors(self, context: Context) -> Tensor:
        """B by R: log P(past team | request)."""
        return (context.past_cues @ self.trust).log_softmax(1)

    def forward(self, memory: Tensor, context: Context, chosen: Tensor) -> Tensor:
        """B by R by (L + 1) by V: log P(next member | request, past team, each prefix of the L chosen)."""
        requests, pasts, experts = context.past_members.shape
        picks = nn.functional.pad(nn.functional.one_hot(chosen, experts).float(), (0, 0, 1, 0))
        written = picks @ context.tokens
        past_team = nn.functional.normalize(context.past_members, p=1, dim=2) @ context.tokens
        vectors = [context.vector[:, None].expand_as(context.past_vectors), context.past_vectors]
        notes = torch.stack([*map(self.situate, vectors), self.embed(past_team)], dim=2)
        states = self.stack(
            inputs_embeds=INPUT_SCALE * self.embed(written).repeat_interleave(pasts, 0),
            encoder_hidden_states=torch.cat([memory.repeat_interleave(pasts, 0), notes.flatten(0, 1)], dim=1),
        ).last_hidden_state.unflatten(0, (requests, pasts))

        aim = self.aim(nn.functional.normalize(states, dim=-1)) * 10 + nn.functional.pad(self.instinct, (WIDTH, 0))
        own, to_request, to_team, to_past, to_copy = aim.split([TOKEN_WIDTH, 1, 1, 1, 1], dim=-1)
        team = nn.functional.normalize(written.cumsum(1)[..., :WIDTH], dim=-1)
        pull = (
            to_request * context.vector[:, None, None]
            + to_team * team[:, None]
            + to_past * context.past_vectors[:, :, None]
        )
        query = own + nn.functional.pad(pull, (0, TRAITS))
        logits = torch.einsum("brld,bvd->brlv", query, context.tokens) + to_copy * context.past_members[:, :, None]
        is_barred = (picks.cumsum(1) > 0) | ~context.tokens.any(dim=2)[:, None]
        return torch.log_softmax(logits.masked_fill(is_barred[:, None], IMPOSSIBLE), dim=-1)

    def log_likelihood(self, memory: Tensor, context: Context, teams: Tensor) -> Tensor:
        """Of each team, marginalised over the past teams. Teams are padded with -1."""
        members = teams.clamp(min=0)
        steps = self(memory, context, members[:, :-1])
        picked = steps.take_along_dim(members[:, None, :, None], dim=3).squeeze(3) * (teams >= 0)[:, None]
        return torch.logsumexp(self.priors(context) + picked.sum(2), dim=1)
