from typing import Annotated

import typer

from cli.answering import open_pipeline
from cli.output import AsJson, print_json
from convene.settings import Settings

app = typer.Typer()


@app.command()
def train(
    quick: Annotated[bool, typer.Option("--quick", help="Train only what needs no transformer.")] = False,
    t5: Annotated[str, typer.Option("--t5", help="small, base, large, or a T5 model's name or folder.")] = "small",
    seed: Annotated[int, typer.Option(min=0, help="The same seed and network give the same models.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Publish even if the models in service are better.")] = False,
    as_json: AsJson = False,
) -> None:
    """Train the encoder, the PTF and RAG generators and the reranker. An interrupted run resumes."""
    import msgspec

    from server import training

    with open_pipeline(Settings.from_environment()) as pipeline:
        outcome = training.train(pipeline.library, training.choose_recipe(quick, t5), seed, force)
    if not outcome:
        return
    manifest, validation = outcome.manifest, outcome.manifest.validation
    if as_json:
        print_json({"published": outcome.is_published, "recipe": manifest.recipe, **msgspec.to_builtins(validation)})
        return
    print(
        f"nDCG@10 is {validation.score:.3f} on {validation.requests} held-out requests, "
        f"{validation.gain:+.3f} against untrained retrieval."
    )
    if outcome.is_published:
        print("The new models are in service.")
    else:
        rival = (
            f"The models in service gain {outcome.rival.validation.gain:+.3f}" if outcome.rival else "That is a loss"
        )
        print(f"{rival}, so nothing was replaced. To use the new models all the same, add --force.")
