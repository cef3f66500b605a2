"""The model-written answers: labelled ones for prompts that nobody rated, and unlabelled ones for the rated objects."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ...originality.prompts import plain, question

COLUMNS = ["task", "prompt", "question", "text"]
# These put the labels on the common scale.
MEAN, STEP = 2.6, 0.85


def written() -> pd.DataFrame:
    rows = pd.DataFrame(_answers("examples.txt"), columns=COLUMNS)
    parts = rows["text"].str.rpartition(" ")
    return rows.assign(text=parts[0].map(plain), target=STEP * (parts[2].astype(float) - MEAN), human=False)


def unlabelled() -> pd.DataFrame:
    return pd.DataFrame(_answers("unlabelled.txt"), columns=COLUMNS)


def _answers(name: str) -> Iterator[tuple[str, str, str, str]]:
    task = ""
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            task = line.strip("[]")
        elif line and not line.startswith("#"):
            prompt, answers = line.split(" | ")
            yield from ((task, prompt, question(task, prompt), answer) for answer in answers.split("; "))
