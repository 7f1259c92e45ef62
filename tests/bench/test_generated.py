from collections import Counter

from bench import generated
from etl.readers import read


def test_a_seed_gives_one_readable_network_with_a_heavy_tail(tmp_path):
    paths = [tmp_path / name for name in ("a.jsonl", "b.jsonl", "other.jsonl")]
    for path, seed in zip(paths, (0, 0, 1), strict=True):
        generated.write(path, 2000, seed)
    assert paths[0].read_bytes() == paths[1].read_bytes() != paths[2].read_bytes()

    records = list(read(paths[0]))
    output = sorted(Counter(author.id for record in records for author in record.authors).values())
    assert len({record.id for record in records}) == 2000
    assert output[-1] > 20 * output[len(output) // 2]


def test_tasks_are_distinct():
    assert len(set(generated.tasks(500, papers=2000))) == 500
