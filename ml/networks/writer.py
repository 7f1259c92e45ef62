"""The T5 behind both team generators: one encoder reads the prompt, and a decoder for each writes experts."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import T5Config
from transformers.models.t5.modeling_t5 import T5Stack

from convene.errors import InvalidInputError
from ml.models.briefing import RETRIEVAL_CUES
from ml.models.encoder import WIDTH
from ml.models.generators import GENERATORS, IMPOSSIBLE, Writer
from ml.models.network import Network
from ml.models.space import TOKEN_WIDTH, TRAITS
from ml.networks.export import Shapes, exported, quantized
from ml.networks.pretrained import pretrained_t5

INPUT_SCALE = 20.0
"""T5's own embeddings are about this large in each dimension."""


class T5Writer(nn.Module):
    def __init__(self, name: str, layers: int | None, prompt_tokens: int, slots: int) -> None:
        """Keeps the first `layers` of each stack of a pretrained T5."""
        super().__init__()
        t5, self._tokenizer = pretrained_t5(name)
        if not isinstance(t5.config, T5Config):
            raise InvalidInputError(f"{name} is not a T5 model. Name one, or choose small, base or large.")
        self._tokenizer.enable_truncation(prompt_tokens)
        self._tokenizer.enable_padding()
        depth = min(layers or len(t5.encoder.block), len(t5.encoder.block), len(t5.decoder.block))
        changes = {"num_layers": depth, "use_cache": False, "is_encoder_decoder": False, "attn_implementation": "eager"}
        settings: dict[str, Any] = t5.config.to_diff_dict() | changes
        config = T5Config(**settings)
        self.encoder = PromptEncoder(config, slots)
        self.encoder.stack.load_state_dict(t5.encoder.state_dict(), strict=False)
        self.decoders = {name: Decoder(config) for name in GENERATORS}
        layers_alone = {key: value for key, value in t5.decoder.state_dict().items() if "embed_tokens" not in key}
        for name, decoder in self.decoders.items():
            decoder.stack.load_state_dict(layers_alone, strict=False)
            self.add_module(name, decoder)

    def read(self, prompts: Sequence[str]) -> Tensor:
        coded = [[one.ids, one.attention_mask] for one in self._tokenizer.encode_batch(list(prompts))]
        memory: Tensor = self.encoder(*torch.tensor(coded, device=self.encoder.stack.device).unbind(1))
        return memory

    def compiled(self) -> Writer:
        decoders = {name: decoder.compiled() for name, decoder in self.decoders.items()}
        return Writer(self._tokenizer, self.encoder.compiled(), decoders)


class PromptEncoder(nn.Module):
    def __init__(self, t5: T5Config, slots: int) -> None:
        super().__init__()
        self.stack, self._slots = T5Stack(t5), slots

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Each prompt's states, averaged into a few slots: attending to all would cost more than decoding."""
        states = self.stack(input_ids=ids, attention_mask=mask).last_hidden_state
        slots = (mask.cumsum(1) - 1) * self._slots // mask.sum(1, keepdim=True)
        in_slot = (slots[:, None] == torch.arange(self._slots, device=ids.device)[:, None]) * mask[:, None]
        memory: Tensor = nn.functional.normalize(in_slot.float(), p=1, dim=2) @ states
        return memory

    def compiled(self) -> Network:
        return quantized(exported(self, {"ids": [1, "tokens"], "mask": [1, "tokens"]}, torch.long))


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

    def forward(
        self,
        picks: Tensor,
        memory: Tensor,
        vector: Tensor,
        tokens: Tensor,
        past_vectors: Tensor,
        past_members: Tensor,
        past_cues: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Takes B contexts, with zero tokens for padding. `picks` is B by L by V: nobody, then each member so far.

        Gives log P(past team | request), B by R, and log P(next member | request, past team, prefix), B by R by L by V.
        """
        written = picks @ tokens
        past_team = nn.functional.normalize(past_members, p=1, dim=2) @ tokens
        vectors = [vector[:, None].expand_as(past_vectors), past_vectors]
        notes = torch.stack([*map(self.situate, vectors), self.embed(past_team)], dim=2)

        def for_each_past(part: Tensor) -> Tensor:
            return part[:, None].expand(-1, past_vectors.shape[1], -1, -1)

        states = self.stack(
            inputs_embeds=for_each_past(INPUT_SCALE * self.embed(written)).flatten(0, 1),
            encoder_hidden_states=torch.cat([for_each_past(memory), notes], dim=2).flatten(0, 1),
        ).last_hidden_state.reshape(picks.shape[0], past_vectors.shape[1], picks.shape[1], -1)

        # From states of unit length, the aim moves slowly. A faster one learns who was busy in the practice years.
        aim = self.aim(nn.functional.normalize(states, dim=-1)) + nn.functional.pad(self.instinct, (WIDTH, 0))
        own, to_request, to_team, to_past, to_copy = aim.split([TOKEN_WIDTH, 1, 1, 1, 1], dim=-1)
        team = nn.functional.normalize(written.cumsum(1)[..., :WIDTH], dim=-1)
        pull = to_request * vector[:, None, None] + to_team * team[:, None] + to_past * past_vectors[:, :, None]
        query = (own + nn.functional.pad(pull, (0, TRAITS))).flatten(1, 2)
        logits = (query @ tokens.transpose(1, 2)).reshape(*states.shape[:3], -1) + to_copy * past_members[:, :, None]
        is_barred = (picks.cumsum(1) > 0) | (tokens[:, None, :, -1] == 0)
        steps = torch.log_softmax(logits.masked_fill(is_barred[:, None], IMPOSSIBLE), dim=-1)
        return (past_cues * self.trust).sum(2).log_softmax(1), steps

    def log_likelihood(self, teams: Tensor, memory: Tensor, context: Sequence[Tensor]) -> Tensor:
        """Of each team, marginalised over the past teams. Teams are padded with -1."""
        members = (teams[..., None] == torch.arange(context[1].shape[1], device=teams.device)).float()
        priors, steps = self(nn.functional.pad(members[:, :-1], (0, 0, 1, 0)), memory, *context)
        return torch.logsumexp(priors + (steps * members[:, None]).sum((2, 3)), dim=1)

    def compiled(self) -> Network:
        shapes: Shapes = {
            "picks": ["requests", "steps", "experts"],
            "memory": ["requests", "slots", self.embed.out_features],
            "vector": ["requests", WIDTH],
            "tokens": ["requests", "experts", TOKEN_WIDTH],
            "past_vectors": ["requests", "pasts", WIDTH],
            "past_members": ["requests", "pasts", "experts"],
            "past_cues": ["requests", "pasts", RETRIEVAL_CUES],
        }
        return quantized(exported(self, shapes))
