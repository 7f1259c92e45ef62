import time


def eventually(condition, seconds=60):
    """The limit only keeps a failing test from hanging."""
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "it never came true"
        time.sleep(0.05)
    return result
