"""`scorehook train`: rebuilds a shipped model from the public data."""

import logging
from importlib.util import find_spec
from pathlib import Path

import click

from .. import assets

FOLDER = click.Path(file_okay=False, path_type=Path)
data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
output_option = click.option(
    "-o", "--output", type=FOLDER, default=assets.FOLDER, help="Where to write the model, if not over the shipped one."
)


@click.group("train")
def command() -> None:
    """Train a shipped model again. Needs the `build` extra, and downloads the pretrained encoders."""
    if not all(map(find_spec, ("torch", "transformers", "onnx"))):
        raise click.ClickException('training needs the `build` extra: run `pip install ".[build]"` in a clone')
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("scorehook").setLevel(logging.INFO)


@command.command()
@data_argument
@click.option("--work", type=FOLDER, default="build/originality", show_default=True, help="Keeps each finished stage.")
@output_option
def originality(data: Path, work: Path, output: Path) -> None:
    """Train the originality model on the ratings in DATA/originality.

    WORK/unseen gets the same model without the held-out prompts, which the benchmark needs. A stage that is already in
    WORK is not run again, so empty the folder after changing the data or the recipe.
    """
    from ..scoring.training.originality.recipe import Recipe

    Recipe(data, work).run(output)


@command.command()
@data_argument
@click.option("--wordnet", type=FOLDER, default="/usr/share/wordnet", show_default=True, help="WordNet 3.0's files.")
@click.option(
    "--only",
    type=click.Choice(["senses", "encoder", "head"]),
    multiple=True,
    help="Build only this part. The head is fitted to the encoder that is in the output folder.",
)
@output_option
def definitions(data: Path, wordnet: Path, only: tuple[str, ...], output: Path) -> None:
    """Train the definition model on WordNet and the ratings in DATA/definitions."""
    from ..scoring.training.definitions.recipe import train

    train(data, wordnet, output, only or ("senses", "encoder", "head"))
