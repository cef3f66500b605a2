"""Scores a tidy table: one response a row."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from .calibration import Calibration
from .columns import Row, beside, score_columns
from .engine import Engine
from .errors import InputError
from .frames import frame_of
from .platforms.values import as_typed, number_in
from .sample import Sample
from .saved import SavedNorms
from .study import Item
from .summary import summarise
from .tables import tidy_columns
from .tables.formats import check_id
from .tables.grid import key_of
from .tables.tidy import RAW_EXPORT, TASKS

# The name of a question or a picture, where `item` does not hold what was asked. "MP3 player" and "A4" are prompts.
_CODE = re.compile(
    r"(q|qid|v|item|prompt|object|cue|task|trial|stim|stimulus)[\W_]*\d[\w.-]*|aut([_\d-].*)?|\S*\.(png|jpe?g|gif|svg)",
    re.IGNORECASE,
)
_TRIAL_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')


def texts_of(column: Any) -> list[str]:
    """A column's cells as text, whatever their type, with "" for the missing."""
    return list(map(as_typed, column.tolist()))


class TidyTable:
    def __init__(self, frame: pd.DataFrame) -> None:
        self.given = frame
        # A level of the index, such as the participant, counts as a column.
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        self.frame = frame.reset_index(levels) if levels else frame
        if twice := self.frame.columns[self.frame.columns.duplicated()].tolist():
            raise InputError(f"several columns are called `{twice[0]}`: give each a name of its own")
        self.roles = tidy_columns(list(self.frame.columns))
        for name in self.frame.columns:
            if key_of(name) in ("type", "tasktype") and set(map(key_of, texts_of(self.frame[name]))) <= TASKS.keys():
                self.roles.setdefault("task", name)
        self.responses = self.cells("response")
        if "trialtype" in map(key_of, self.frame.columns) and any(map(_TRIAL_JSON.match, self.responses)):
            raise InputError(RAW_EXPORT)
        self.participants = [cell.strip() for cell in self.cells("participant")]
        for participant in dict.fromkeys(self.participants):
            check_id(participant)
        self.occasions = [cell.strip().casefold() for cell in self.cells("occasion")]
        self.items = self._items()

    def cells(self, role: str) -> list[str]:
        return texts_of(self.frame[self.roles[role]]) if role in self.roles else [""] * len(self.frame)

    def _items(self) -> list[Item]:
        """Each row's item. Rows that differ only in letter case or spacing share one."""
        by_cells: dict[tuple[str, ...], Item] = {}
        by_question: dict[str, Item] = {}
        items = []
        for row, cells in enumerate(zip(*map(self.cells, ("task", "prompt", "word", "reference")), strict=True)):
            if cells not in by_cells:
                try:
                    item = item_from(*(cell.strip() for cell in cells))
                except InputError as error:
                    raise InputError(f"row {row + 1} under the header: {error}") from None
                by_cells[cells] = by_question.setdefault(item.question, item)
            items.append(by_cells[cells])
        return items

    def samples(self) -> list[Sample]:
        samples: dict[int, Sample] = {}
        for row, item in enumerate(self.items):
            if (sample := samples.get(id(item))) is None:
                sample = samples[id(item)] = Sample(item)
            sample.add(row, self.participants[row], self.occasions[row], self.responses[row])
        if "trial" in self.roles:
            self._order_by_trial(list(samples.values()))
        return list(samples.values())

    def _order_by_trial(self, samples: list[Sample]) -> None:
        """Each run whose rows all have a trial number, since a file may have been sorted by anything."""
        trials = list(map(number_in, self.cells("trial")))
        for run in (run for sample in samples for run in sample.runs.values()):
            if all(trials[row] is not None for row in run.rows):
                run.rows.sort(key=lambda row: trials[row] or 0)
                run.responses = [self.responses[row] for row in run.rows]

    def score(
        self, engine: Engine, level: str, norms: SavedNorms | None, calibration: Calibration | None
    ) -> pd.DataFrame:
        samples = self.samples()
        kinds = {sample.item.is_definition for sample in samples} or {"reference" in self.roles}
        columns = score_columns(level, ideas=False in kinds, definitions=True in kinds)
        if level == "participant":
            self._need_participants()

        def rows() -> Iterator[tuple[int, Row]]:
            for sample in samples:
                item = sample.item
                for run, scored in sample.score(engine, norms, calibration):
                    if level == "participant":
                        keys = {"participant": run.participant, "item": item.prompt or item.word}
                        yield min(run.rows), keys | summarise(scored, is_definition=item.is_definition)
                        continue
                    for index, row in zip(run.rows, scored, strict=True):
                        yield index, row if run.participant else row | {"position": None, "trial": None}

        if level == "response":
            # The table's own responses and trial numbers stand for ours.
            theirs = {"response", str(self.roles.get("trial", "")).casefold()}
            scores = frame_of(rows(), [name for name in columns if name not in theirs], level)
            return _joined(self.given, scores.set_axis(self.given.index))
        kept = self._constant_columns(samples)
        keys = [key for key in ("participant", "item") if key not in {str(name).casefold() for name in kept}]
        scores = frame_of(rows(), keys + columns, level)
        inputs = self.frame[kept].iloc[scores.index]
        return _joined(inputs.reset_index(drop=True), scores.reset_index(drop=True))

    def _need_participants(self) -> None:
        if "participant" not in self.roles:
            raise InputError("scores by participant need a `participant` column")
        if "" in self.participants:
            raise InputError(f"row {self.participants.index('') + 1} under the header has no participant")

    def _constant_columns(self, samples: list[Sample]) -> list[Any]:
        """The input's columns that describe a whole run, such as the condition."""
        first = [0] * len(self.frame)
        for sample in samples:
            for run in sample.runs.values():
                for row in run.rows:
                    first[row] = run.rows[0]
        keys = [self.roles.get(role) for role in ("participant", "occasion", "task", "prompt", "word", "reference")]
        per_answer = [self.roles.get(role) for role in ("response", "trial", "rt")]

        def constant(name: Any) -> bool:
            cells = texts_of(self.frame[name])
            return all(cell == cells[row] for cell, row in zip(cells, first, strict=True))

        return [name for name in self.frame.columns if name in keys or (name not in per_answer and constant(name))]


def item_from(*cells: str) -> Item:
    """From a row's task, prompt, word and reference. R writes NA in those that the row has no use for."""
    task, prompt, word, reference = ("" if cell == "NA" else cell for cell in cells)
    task = TASKS.get(key_of(task), task) or ("definition" if reference or (word and not prompt) else "uses")
    if task == "definition":
        return Item.parse({"task": task, "word": word or prompt or None, "reference": reference or []})
    if prompt and (_CODE.fullmatch(prompt) or not any(map(str.isalpha, prompt))):
        raise InputError(
            f"the prompt is `{prompt}`: give what participants saw, such as `brick`, in a `prompt` column, "
            "or name the item so in a study"
        )
    return Item.parse({"task": task, "prompt": prompt or None})


def _joined(inputs: Any, scores: pd.DataFrame) -> pd.DataFrame:
    renamed = beside([name for name in inputs.columns if isinstance(name, str)], set(scores.columns))
    return pd.concat([inputs.rename(columns=renamed), scores], axis=1)
