import signal
import threading
from typing import Annotated

import typer

from cli.answering import open_pipeline
from cli.output import AsJson
from convene.settings import Settings

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The gRPC port. 0 takes a free one.")] = 50051,
    web_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The page's port. By default 8750, or a free one.")
    ] = None,
    host: Annotated[str, typer.Option(help="Where to listen. Beyond loopback it needs a token and TLS.")] = "127.0.0.1",
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=64, envvar="CONVENE_WORKERS", help="Processes that answer. By default, by the cores."),
    ] = None,
    queue: Annotated[int, typer.Option(min=0, max=1000, help="Requests that may wait. More are refused.")] = 64,
    as_json: AsJson = False,
) -> None:
    """Answer requests over gRPC and on a web page, until stopped."""
    import json
    import logging
    import os

    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # Its own lines are not JSON, and repeat the errors raised.
    from cli.serving import serving
    from server.service.access import Access
    from server.service.telemetry import logger
    from server.service.workers import USUAL_WORKERS

    access = Access.from_environment(host)
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    stopping = threading.Event()
    with open_pipeline(Settings.from_environment()) as pipeline:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        with serving(pipeline, access, port, web_port, workers or USUAL_WORKERS, queue) as addresses:
            words = f"Serving gRPC on {addresses.grpc}\nThe web page is at {addresses.web}"
            print(json.dumps(addresses._asdict()) if as_json else words, flush=True)
            stopping.wait()
