"""The library's front door. The frame methods import pandas when called, so that a worker never loads it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from .batch import by_row
from .calibration import Calibration
from .columns import Row, beside
from .engine import Engine
from .errors import InputError
from .platforms.values import as_typed
from .sample import norms_of
from .saved import SavedNorms
from .similarity import pair_similarities
from .study import Item, Study
from .submission import Answer, Submission
from .summary import summarise

if TYPE_CHECKING:
    import pandas as pd

    from .evaluation import Evaluation


class Scorer(Engine):
    """Takes and returns plain values and data frames. One can be shared between threads."""

    def ideas(self, prompt: str, answer: str | Sequence[str], task: str = "uses") -> Row:
        """One participant's scores for a prompt, with each idea's under `ideas`. A text is split; a list is not."""
        item = Item.parse({"task": task, "prompt": prompt})
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            responses = Answer("", (), as_typed(answer)).responses(item)
        else:
            responses = list(map(as_typed, answer)) or [""]
        [rows] = self.score_runs(item, [responses])
        return summarise(rows, is_definition=False) | {"ideas": rows}

    def definition(self, word: str, reference: str | Sequence[str], answer: str) -> Row:
        [[row]] = self.score_runs(Item.parse({"word": word, "reference": reference}), [[as_typed(answer)]])
        return row

    def score(
        self,
        frame: pd.DataFrame,
        *,
        level: str = "response",
        norms: SavedNorms | None = None,
        calibration: Calibration | None = None,
    ) -> pd.DataFrame:
        """A tidy table with its scores added, or summed up by participant, occasion and item."""
        from .tidy_scores import TidyTable

        return TidyTable(frame).score(self, level, norms, calibration)

    def score_submissions(
        self,
        study: Study,
        submissions: Iterable[Submission],
        *,
        level: str = "response",
        norms: SavedNorms | None = None,
        calibration: Calibration | None = None,
    ) -> pd.DataFrame:
        from .study_scores import StudyTable

        return StudyTable(study, submissions).score(self.for_study(study), level, norms, calibration)

    def norms_of(self, frame: pd.DataFrame) -> SavedNorms:
        """The norms that `score` would draw from a tidy table, to keep and to score other answers against."""
        from .tidy_scores import TidyTable

        return norms_of(self, TidyTable(frame).samples())

    def norms_of_submissions(self, study: Study, submissions: Iterable[Submission]) -> SavedNorms:
        from .study_scores import StudyTable

        return norms_of(self.for_study(study), StudyTable(study, submissions).samples.values())

    def for_study(self, study: Study) -> Scorer:
        """This scorer, or one like it on the study's own space."""
        return Scorer(study.space, threads=self._threads, models=self._models) if study.space else self

    def similarity(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A table of `text1` and `text2`, with Harbison & Haarmann's four similarities added."""
        import pandas as pd

        from .tables.grid import key_of
        from .tables.tidy import check_repeats, listed
        from .tidy_scores import texts_of

        check_repeats(frame.columns, ("text1", "text2"))
        names = {key_of(name): name for name in frame.columns}
        if missing := [name for name in ("text1", "text2") if name not in names]:
            raise InputError(f"the table has no `{missing[0]}` column, only: {listed(frame.columns)}")
        measures = pair_similarities(self.instruments.space, *(texts_of(frame[names[n]]) for n in ("text1", "text2")))
        scores = pd.DataFrame(list(by_row(measures)), index=frame.index, columns=list(measures), dtype=float)
        return pd.concat([frame.rename(columns=beside(map(str, frame.columns), measures)), scores], axis=1)

    def calibrate(
        self,
        items: Sequence[Item],
        responses: Sequence[str],
        ratings: Sequence[float],
        participants: Sequence[str] | None = None,
    ) -> Calibration:
        """Fit the scorer to ratings, given with each response's item. Raises InputError where that gains nothing."""
        from .calibrating import calibrate, ratings_in

        # Lists are read by place, where a frame's column would be read by its index.
        ids = [""] * len(items) if participants is None else list(map(as_typed, participants))
        numbers = ratings_in(map(as_typed, ratings), "of the ratings")
        return calibrate(self, list(items), list(map(as_typed, responses)), numbers, ids)

    def evaluate(self, frame: pd.DataFrame, *, calibration: Calibration | None = None) -> list[Evaluation]:
        """Agreement with a tidy table's ratings: one evaluation for its ideas, and one for its definitions."""
        from .rated import RatedTable

        return RatedTable(frame).evaluate(self, calibration)
