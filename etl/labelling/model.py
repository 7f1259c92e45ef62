"""A language model behind an OpenAI-compatible endpoint, asked within its rate limits."""

import asyncio
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import openai

from convene.errors import ConveneError, InvalidInputError, UnavailableError
from etl.labelling.answers import Answers
from etl.labelling.questions import Question

T = TypeVar("T")

OPENAI_URL = "https://api.openai.com/v1"
RETRIES = 5
MAX_ANSWER_TOKENS = 3_000
"""Far more than an answer takes, because reasoning counts against it."""
FAILURES_IN_A_ROW = 20
_RESUME = "Then run the command again: the answers so far are kept."


@dataclass(frozen=True)
class Endpoint:
    model: str
    url: str = OPENAI_URL
    api_key: str = field(default="", repr=False)
    is_foreign: bool = False
    """The OPENAI_ variables are meant for another endpoint."""

    def __post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise InvalidInputError(f"{self.url!r} is no address. Write it like http://localhost:8080/v1.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]


@dataclass(frozen=True)
class Limits:
    """For each model."""

    concurrency: int = 8
    requests_per_minute: int | None = None
    tokens_per_minute: int | None = None


class Model:
    def __init__(self, endpoint: Endpoint, limits: Limits, answers: Answers) -> None:
        if endpoint.url == OPENAI_URL and not endpoint.api_key:
            raise ConveneError("OpenAI needs a key. Set OPENAI_API_KEY, or name another endpoint with --url.")
        self.name = endpoint.model
        self.tokens_used = 0
        self.last_failure = ""
        self._endpoint, self._limits, self._answers = endpoint, limits, answers
        # Local servers take any key, but the client insists on one.
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.url,
            api_key=(key := endpoint.api_key or "none"),
            max_retries=RETRIES,
            timeout=300,
            default_headers=_own_headers(key) if endpoint.is_foreign else None,
        )
        self._free_at = 0.0
        self._failures = 0

    async def ask(self, question: Question, parse: Callable[[str], T]) -> T | None:
        """None if this question failed. Raises where every other would fail too."""
        if (known := self._answers.get(self.name, question)) is not None:
            return parse(known)
        await self._wait_for_turn(question)
        try:
            answer = await self._complete(question)
            result = parse(answer)
        except (openai.BadRequestError, openai.UnprocessableEntityError, msgspec.DecodeError) as error:
            self._count_failure(error)
            return None
        except json.JSONDecodeError:
            raise self._no_endpoint() from None
        except openai.OpenAIError as error:
            raise self._explained(error) from None
        self._failures = 0
        self._answers.put(self.name, question, answer)
        return result

    async def close(self) -> None:
        await self._client.close()

    async def _wait_for_turn(self, question: Question) -> None:
        requests, tokens = self._limits.requests_per_minute, self._limits.tokens_per_minute
        turn = max(self._free_at, time.monotonic())
        self._free_at = turn + max(
            60 / requests if requests else 0,
            60 * (question.tokens + question.usual_answer_tokens) / tokens if tokens else 0,
        )
        await asyncio.sleep(turn - time.monotonic())

    async def _complete(self, question: Question) -> str:
        reply = await self._client.chat.completions.create(
            model=self.name,
            messages=[{"role": "system", "content": question.instructions}, {"role": "user", "content": question.data}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": question.schema},
            },
            max_completion_tokens=MAX_ANSWER_TOKENS,
        )
        if not getattr(reply, "choices", None):
            raise self._no_endpoint()
        self.tokens_used += reply.usage.total_tokens if reply.usage else 0
        return reply.choices[0].message.content or ""

    def _count_failure(self, error: Exception) -> None:
        is_malformed = isinstance(error, msgspec.DecodeError)
        self.last_failure = "the answer is not the JSON that was asked for" if is_malformed else self._said(error)
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            raise ConveneError(
                f"{self.name} failed {FAILURES_IN_A_ROW} times in a row: {self.last_failure}. "
                "Choose a model and a server that support structured output."
            ) from None

    def _explained(self, error: openai.OpenAIError) -> ConveneError:
        host = self._endpoint.host
        if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            return ConveneError(f"{host} refused the API key. Check it. {_RESUME}")
        if isinstance(error, openai.NotFoundError):
            return ConveneError(f"{host} has no model {self.name!r} at this address. Check both. {_RESUME}")
        if isinstance(error, openai.RateLimitError):
            return UnavailableError(f"{host} limits requests: {self._said(error)}. Slow down or add quota. {_RESUME}")
        return UnavailableError(f"{host} does not answer: {self._said(error)}. Check that it is running. {_RESUME}")

    def _no_endpoint(self) -> ConveneError:
        return ConveneError(f"{self._endpoint.host} sent no chat completion. Check the address: it often ends in /v1.")

    def _said(self, error: Exception) -> str:
        text = str(error).replace(self._endpoint.api_key, "…") if self._endpoint.api_key else str(error)
        return text[:300].rstrip(".")


def _own_headers(key: str) -> dict[str, Any]:
    """By itself the client sends any endpoint the account's ids and OPENAI_CUSTOM_HEADERS, which may hold keys."""
    custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    left_out = [name for name in ("OpenAI-Organization", "OpenAI-Project", *custom) if name.lower() != "authorization"]
    return dict.fromkeys(left_out, openai.omit) | {"Authorization": f"Bearer {key}"}
