"""Times a first load of a corpus, a load that changes nothing, and refreshes that each change 1% of the records.

Each is the whole command, with the search index, in a new home whose Neo4j is already running.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from xopen import xopen

REFRESHES = 4


def changed(records: list[dict[str, Any]], withheld: list[dict[str, Any]], seed: int) -> list[dict[str, Any]]:
    """A third of the changes add a record, a third remove one, and a third revise the title and the authors."""
    draw, third = random.Random(seed), len(records) // 300
    draw.shuffle(records)
    revised = [
        record | {"title": f"{record['title']} Revisited", "authors": [*record["authors"][1:], *other["authors"][:1]]}
        for record, other in zip(records[:third], draw.sample(records, third), strict=True)
    ]
    return [*revised, *records[2 * third :], *(withheld.pop() for _ in range(third))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="native records")
    with xopen(parser.parse_args().corpus) as lines:
        records = list(map(json.loads, lines))
    random.Random(0).shuffle(records)
    withheld = [records.pop() for _ in range(REFRESHES * (len(records) // 300))]

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.jsonl")
        environment = os.environ | {"CONVENE_HOME": f"{folder}/home", "CONVENE_NEO4J_URI": ""}

        def convene(*arguments: str) -> float:
            started = time.monotonic()
            command = [str(Path(sys.executable).with_name("convene")), *arguments]
            subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
            return time.monotonic() - started

        def load() -> float:
            path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
            return convene("ingest", str(path), "--source", "corpus", "--snapshot")

        try:
            convene("db", "start")
            print(f"first load of {len(records):,} records: {(first := load()):.1f} s")
            print(f"nothing changed: {load():.1f} s")
            for seed in range(REFRESHES):
                records = changed(records, withheld, seed)
                print(f"1% changed: {(seconds := load()):.1f} s, {seconds / first:.0%} of the first load")
        finally:
            convene("db", "stop")


if __name__ == "__main__":
    main()
