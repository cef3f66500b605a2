"""The shipped model: two networks, the shipped space, and a memory of rated answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ... import assets
from ..meanings import distances, whole
from .memory import Memory
from .prompts import subject
from .repeats import flexibility_gains, repeats
from .signals import Networks

# Beside the meaning, this scale of the rating served calibration best on the validation objects.
RATING_AS_FEATURE = 0.7


class Prediction(NamedTuple):
    """For each text: its rating from 1 to 5, a unit vector for its meaning, and features to calibrate on."""

    originality: np.ndarray
    meaning: np.ndarray
    features: np.ndarray


class OriginalityModel:
    """Takes texts as the screen has cleaned them. One can be shared between threads."""

    def __init__(self, *, threads: int = 1, folder: Path | None = None) -> None:
        self._networks = Networks(folder or assets.FOLDER, threads)
        self._memory = Memory.load(folder or assets.FOLDER)

    def knows(self, task: str, prompt: str) -> bool:
        """Whether people's ratings for this prompt were in the training data."""
        return (task, subject(task, prompt)) in self._memory.known

    def predict(self, task: str, prompt: str, texts: Sequence[str]) -> Prediction:
        asked = subject(task, prompt)
        signals = self._networks.read(task, asked, texts)
        # Where there are ratings to remember, the cues add nothing to them.
        if known := self._memory.known.get((task, asked)):
            rating = known.rate(signals)
        else:
            rating = self._memory.new[task].rate(signals, self._networks.cues(task, asked, signals))
        rating = np.clip(rating, 1, 5)
        return Prediction(rating, signals.meaning, np.column_stack([signals.meaning, RATING_AS_FEATURE * rating]))

    def compare(self, prompt: str, texts: Sequence[str], meaning: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a participant's ideas in order: whether each repeats an earlier one, and what it adds to flexibility."""
        if len(texts) == 1:
            return np.zeros(1, bool), np.ones(1)
        points = whole(meaning)
        cosines = 1 - distances(points, points)
        repeated = repeats(texts, subject("uses", prompt), cosines)
        gains = np.zeros(len(texts))
        gains[~repeated] = flexibility_gains(cosines[~repeated][:, ~repeated])
        return repeated, gains
