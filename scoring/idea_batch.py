"""Scores the ideas given to an open-ended item."""

from collections.abc import Sequence

import numpy as np

from .batch import Batch, Overruled, Runs, by_row
from .columns import IDEA, Row
from .common import common_words, shipped_common
from .errors import InputError
from .instruments import Instruments
from .norms import Norms
from .similarity import measure
from .study import Item
from .summary import rounded
from .text import word_count

NORMS_PARTICIPANTS = 30
NORMS_ANSWERS = 100


class TooFewError(InputError):
    """A sample that is too small for norms."""


class IdeaBatch(Batch):
    def __init__(self, instruments: Instruments, item: Item, runs: Runs, overruled: Overruled | None = None) -> None:
        super().__init__(instruments, item, runs, overruled)
        self.gains: list[list[float | None]] = [[None] * len(run) for run in runs]
        if self.texts:
            self.prediction = instruments.originality().predict(item.task, item.subject, self.texts)
            for run in range(len(runs)):
                self._find_repeats(run)

    def _find_repeats(self, run: int) -> None:
        scored = {index: place for index, place in enumerate(self.places[run]) if place is not None}
        if not scored:
            return
        places = list(scored.values())
        repeats, gains = self.instruments.originality().compare(
            self.item.subject, [self.texts[place] for place in places], self.prediction.meaning[places]
        )
        for index, repeat, gain in zip(scored, repeats.tolist(), gains.tolist(), strict=True):
            self.gains[run][index] = rounded(gain)
            if repeat and index not in self.overruled[run]:
                self.flags[run][index] = "duplicate"

    def norms(self, participants: Sequence[str] | None) -> Norms:
        """The norms of this batch's valid, distinct ideas. `participants` names the owner of each run."""
        counted = [
            (run, place)
            for run, (places, flags) in enumerate(zip(self.places, self.flags, strict=True))
            for place, flag in zip(places, flags, strict=True)
            if place is not None and flag is None
        ]
        owners = None
        if participants is None:
            found, needed, unit = len(counted), NORMS_ANSWERS, "valid answers"
        else:
            numbers: dict[str, int] = {}
            owners = [numbers.setdefault(participants[run], len(numbers)) for run, _ in counted]
            found, needed, unit = len(numbers), NORMS_PARTICIPANTS, "participants with a valid answer"
        if found < needed:
            raise TooFewError(f"norms for `{self.item.subject}` need {needed} {unit}, and there are {found}")
        places = [place for _, place in counted]
        common = common_words(self.item.subject, [self.texts[place] for place in places])
        norms = Norms.build(self.prediction.meaning[places], self.prediction.originality[places], owners, common)
        return norms.model_copy(update={"model": self.instruments.version(is_definition=False)})

    def evidence(self) -> tuple[np.ndarray, np.ndarray]:
        return self.prediction.originality, self.prediction.features

    def rows(self, item: Item, fingerprint: str) -> list[list[Row]]:
        """`item` is this batch's item with the norms and calibration to use."""
        common, source = common_for(item)
        shared = dict.fromkeys(IDEA) | {
            "prompt_known": self.instruments.originality().knows(item.task, item.subject),
            "norms": source,
            "scorer": fingerprint,
        }
        scores = [shared | row for row in by_row(self._columns(item, common))] if self.texts else []
        return [
            [
                (shared if place is None else scores[place])
                | {
                    "position": position,
                    "response": response,
                    "elaboration": word_count(response),
                    "flexibility_gain": gain,
                    "flag": flag,
                }
                for position, (response, place, flag, gain) in enumerate(zip(*run, strict=True), 1)
            ]
            for run in zip(self.runs, self.places, self.flags, self.gains, strict=True)
        ]

    def _columns(self, item: Item, common: Sequence[str]) -> dict[str, np.ndarray]:
        originality = self.prediction.originality
        columns = {"originality": originality}
        points = {"prompt": (item.subject,)} | ({"common": tuple(common)} if common else {})
        measured = measure(self.instruments.space, self.texts, list(map(self.instruments.comparison, points.values())))
        for name, measures in zip(points, measured, strict=True):
            columns |= {f"{method}_{name}": values for method, values in measures.items()}
        if item.norms:
            known = self.instruments.originality().knows(item.task, item.subject)
            in_sample = item.norms.apply(originality, self.prediction.meaning, known=known)
            columns["rarity"], columns["originality_in_sample"] = in_sample
        if item.calibration:
            columns["originality_calibrated"] = item.calibration.apply(item.question, *self.evidence())
        return columns


def common_for(item: Item) -> tuple[Sequence[str], str | None]:
    """The common words to compare with, and what the `norms` column says of them and of rarity."""
    sample = None
    if norms := item.norms:
        sample = (
            f"sample of {norms.participants} participants"
            if norms.participants
            else f"sample of {norms.answers} answers"
        )
    if item.common:
        return item.common, "listed words" + (f" and {sample}" if sample else "")
    if norms:
        return norms.common, sample
    shipped = shipped_common(item.task, item.subject)
    return shipped or [], "shipped words" if shipped else None
