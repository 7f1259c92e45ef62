import signal
import threading
from contextlib import suppress
from typing import Annotated

import typer

from cli.answering import open_pipeline
from convene.errors import UnavailableError
from convene.settings import Settings

app = typer.Typer()
SYNC_EVERY_SECONDS = 5


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The gRPC port. 0 takes a free one.")] = 50051,
) -> None:
    """Answer requests over gRPC until stopped."""
    from server.rpc import serving

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with open_pipeline(Settings.from_environment()) as pipeline, serving(pipeline, "127.0.0.1", port) as bound:
        pipeline.library.ranker()
        print(f"Serving gRPC on 127.0.0.1:{bound}", flush=True)
        while not stopping.wait(SYNC_EVERY_SECONDS):
            with suppress(UnavailableError):
                pipeline.library.sync()
