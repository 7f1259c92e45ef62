"""What a load did, in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from etl.ingest import Summary
    from etl.runs import Run


def in_brief(run: "Run") -> str:
    if not (summary := run.summary):
        return f"failed: {run.error}"
    counts = {
        "added": summary.added,
        "updated": summary.updated,
        "unchanged": summary.unchanged,
        "removed": summary.removed,
        "duplicates": sum(summary.duplicates.values()),
        "skipped": sum(summary.rejected.values()),
        "kept though absent": summary.kept,
    }
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "no records"


def print_causes(summary: "Summary") -> None:
    for cause, count in summary.duplicates.items():
        print(f"  {count:,} counted once: {cause}")
    for cause, count in summary.rejected.items():
        print(f"  {count:,} skipped: {cause}")
        examples = [example for example in summary.examples if example.cause == cause]
        for example in examples:
            print(f"    {example.place}{example.detail and ': '}{example.detail}")
        if count > len(examples):
            print(f"    and {count - len(examples):,} more")
    if summary.replaced_demo:
        print("  The demo's fictional institute was removed to make room for your records.")
    if summary.kept:
        print("  Nothing was removed, since more records are unreadable than last time. Mend them, or add --yes.")


def in_all(counts: dict[str, int]) -> str:
    return "{papers:,} papers, {experts:,} experts and {authorships:,} authorships".format_map(counts)
