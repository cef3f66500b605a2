"""The recipes of the space and the common words in assets/."""

import csv
import json
from collections import defaultdict
from pathlib import Path

from rich.progress import Progress

from .... import assets
from ...common import COMMON_WORDS, common_words
from ...screening import screen
from ...text import words
from ...wordnet import SOURCE as WORDNET
from ..space import SHIPPED
from . import build_space

_COMMAND = "scorehook space shipped DATA --wordnet WORDNET"
_WIKIPEDIA = "28,967 articles of English Wikipedia (2015), by its contributors (CC BY-SA 3.0)"
_ASSOCIATIONS = "University of South Florida free association norms, Nelson et al. 1998 (only mixed with other links)"
_SENSE_PAIRS = "MWSA sense pairs, Ahmadi et al. 2020 (Apache-2.0), for the link weights"
_ANSWERS = "Organisciak, Acar, Dumas & Berthiaume 2023, massivetexts/ocsai (MIT), without the test answers"


def build_shipped_space(data: Path, wordnet: Path, progress: Progress) -> None:
    files = build_space(
        data / "corpus",
        SHIPPED,
        wordnet=wordnet,
        associations=data / "definitions" / "free_association.csv",
        most_capitals=0.25,
        progress=progress,
    )
    for file in files:
        linked = [_ASSOCIATIONS, _SENSE_PAIRS] if file.stem == "graph" else []
        assets.record([file], [_WIKIPEDIA, WORDNET, *linked], _COMMAND)


def build_common_words(data: Path) -> None:
    """From the valid answers, read as the scorer reads them. A test answer is left out wherever it recurs."""
    rows = []
    for name in ("uses.csv", "other_tasks.csv"):
        with (data / "originality" / name).open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file)
    held_out = {(row["prompt"], *words(row["response"])) for row in rows if row.get("split") == "test"}
    answers = defaultdict(list)
    for row in rows:
        if (row["prompt"], *words(row["response"])) not in held_out:
            answers[row["task"], row["prompt"]].append(row["response"])
    common = defaultdict(dict)
    for (task, prompt), texts in answers.items():
        readings = screen(texts, task=task, subject=prompt.lower())
        common[task][prompt] = common_words(prompt, [reading.clean for reading in readings if not reading.flag])
    COMMON_WORDS.write_text(json.dumps(common, indent=1, sort_keys=True) + "\n", encoding="utf-8")
    assets.record([COMMON_WORDS], [_ANSWERS], _COMMAND)
