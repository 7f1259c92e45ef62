"""Has a language model name the expertise behind each paper, and others check it. See docs/labels.md."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from convene.progress import progress
from etl.labelling.answers import Answers
from etl.labelling.model import Endpoint, Limits, Model
from etl.labelling.questions import MAX_AREAS, Paper, areas_in, checking, labelling, verdict_in


class Estimate(Struct):
    """What is still to be asked of one model."""

    model: str
    host: str
    requests: int
    input_tokens: int
    output_tokens: int


class Agreement(Struct):
    model: str
    agreed: int = 0
    disagreed: int = 0


class Report(Struct):
    model: str
    checks: list[Agreement]
    labelled: int = 0
    unsure: int = 0
    """The model answered NA."""
    failed: int = 0
    """Without a usable answer from some model. The next run asks again."""
    last_failure: str = ""
    disputed: list[str] = []
    """Papers whose labels some of the checking models rejected."""
    withheld: list[str] = []
    """Papers whose labels all of them rejected, and which therefore get none."""
    tokens_used: int = 0


def estimate(papers: Sequence[Paper], endpoints: Sequence[Endpoint], answers: Answers) -> list[Estimate]:
    """The first endpoint labels, and the others check."""
    estimates = [Estimate(endpoint.model, endpoint.host, 0, 0, 0) for endpoint in endpoints]
    for paper in papers:
        known = answers.get(endpoints[0].model, first := labelling(paper))
        areas = ["an area of usual length"] * MAX_AREAS if known is None else areas_in(known)
        checks = [checking(paper, areas)] * (len(endpoints) - 1) if areas else []
        for total, question in zip(estimates, [first, *checks], strict=False):
            if answers.get(total.model, question) is None:
                total.requests += 1
                total.input_tokens += question.tokens
                total.output_tokens += question.usual_answer_tokens
    return estimates


def label(
    papers: Sequence[Paper], endpoints: Sequence[Endpoint], answers: Answers, limits: Limits
) -> tuple[dict[str, list[str]], Report]:
    """The areas of each paper that is settled, from generic to specific. It has none if they are NA or withheld."""
    labeller, *checkers = models = [Model(endpoint, limits, answers) for endpoint in endpoints]
    report = Report(labeller.name, [Agreement(checker.name) for checker in checkers])
    labels: dict[str, list[str]] = {}

    async def settle(paper: Paper) -> None:
        areas = await labeller.ask(labelling(paper), areas_in)
        verdicts = [await checker.ask(checking(paper, areas), verdict_in) for checker in checkers] if areas else []
        if areas is None or None in verdicts:
            report.failed += 1
        else:
            labels[paper.id] = _accepted(paper.id, areas, verdicts, report)

    async def run() -> None:
        waiting = iter(papers)

        async def work() -> None:
            for paper in waiting:
                await settle(paper)
                advance(1)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(limits.concurrency):
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            await asyncio.gather(*(model.close() for model in models))

    with progress("Labelling", len(papers)) as advance:
        asyncio.run(run())
    report.disputed.sort()
    report.withheld.sort()
    report.tokens_used = sum(model.tokens_used for model in models)
    report.last_failure = next((model.last_failure for model in models if model.last_failure), "")
    return labels, report


def _accepted(id: str, areas: list[str], verdicts: Sequence[bool | None], report: Report) -> list[str]:
    for agreement, agrees in zip(report.checks, verdicts, strict=False):
        agreement.agreed += bool(agrees)
        agreement.disagreed += not agrees
    if verdicts and not any(verdicts):
        report.withheld.append(id)
        return []
    if not all(verdicts):
        report.disputed.append(id)
    report.labelled += bool(areas)
    report.unsure += not areas
    return areas
