"""Where a command's table comes from and goes to."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from ..scoring.tables import FORMATS, codebook, write_table
from .options import OUTPUT

if TYPE_CHECKING:
    import pandas as pd

source_argument = click.argument("file", type=click.Path(exists=True, allow_dash=True, path_type=Path))


def output_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--codebook", type=OUTPUT, help="Also write what each column means to this file."),
        click.option("--format", type=click.Choice(list(FORMATS)), help="By default, the ending of -o, or else CSV."),
        click.option("-o", "--output", type=OUTPUT, help="Write to this file, not to standard output."),
    ):
        command = option(command)
    return command


def tell(text: str) -> None:
    click.echo(text, err=True)


def check_destinations(inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    """Called at once, so that a slip does not show only after a long wait."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if not path.resolve().parent.is_dir():
            raise click.UsageError(f"there is no folder {path.parent} to write {path.name} in")
        if path.resolve() in taken:
            raise click.UsageError(f"{path} would be overwritten: give each input and output its own name")
        taken.add(path.resolve())


class Output:
    """`others` are the command's other input files."""

    def __init__(
        self, file: Path, *others: Path | None, output: Path | None, format: str | None, codebook: Path | None
    ) -> None:
        self.file, self.path, self.codebook = file, None if str(output) == "-" else output, codebook
        self.format = format or (format_of(self.path) if self.path else "csv")
        if not self.path and self.format in ("xlsx", "sav") and sys.stdout.isatty():
            raise click.UsageError(f"{self.format} cannot be shown on a terminal: add -o FILE.{self.format}")
        check_destinations([file, *others], [self.path, codebook])
        self.codebook_format = format_of(codebook) if codebook else "csv"

    def source(self) -> Path | bytes:
        return sys.stdin.buffer.read() if str(self.file) == "-" else self.file

    def write(self, frame: pd.DataFrame) -> None:
        with writing(self.path) as file:
            write_table(frame, file, self.format)
        if self.codebook:
            with writing(self.codebook) as file:
                write_table(codebook(frame), file, self.codebook_format)


def format_of(path: Path) -> str:
    format = path.suffix.lower().removeprefix(".") or "csv"
    if format not in FORMATS:
        raise click.UsageError(f"{path.name} must end in one of: {', '.join(f'.{name}' for name in FORMATS)}")
    return format


@contextmanager
def writing(path: Path | None) -> Iterator[BinaryIO]:
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    else:
        # An earlier file is replaced only by a whole new one.
        partial = path.with_name(f".{path.name}.partial")
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(path.resolve())
        finally:
            partial.unlink(missing_ok=True)
