"""What the model keeps of the rated answers: a regression for each rated prompt, and one for each task's new ones."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..meanings import distances, in_batches, whole
from .signals import Signals

MEMORY, CENTRES = "originality.npz", "originality-centres.npy"


class Recollection(NamedTuple):
    """A known prompt's rating: `level`, `slope` times the network's score, and each centre's weight by its nearness."""

    level: float
    slope: float
    centres: np.ndarray
    weights: np.ndarray

    def rate(self, signals: Signals) -> np.ndarray:
        points, near = in_batches(whole(signals.meaning)), np.zeros(len(signals.network))
        # A few centres at a time, which stay in the processor's cache.
        for centres, weights in zip(in_batches(self.centres), in_batches(self.weights), strict=True):
            wide = centres.astype(np.float32)
            near += np.concatenate([(kernel(distances(batch, wide)) * weights).sum(axis=1) for batch in points])
        return self.level + self.slope * signals.network + near


class Guess(NamedTuple):
    """A new prompt's rating: `level`, `slope` times the network's score, and each cue's weight by its excess."""

    level: float
    slope: float
    usual: np.ndarray
    weights: np.ndarray

    def rate(self, signals: Signals, cues: np.ndarray) -> np.ndarray:
        return self.level + self.slope * signals.network + np.nansum((cues - self.usual) * self.weights, axis=1)


def kernel(apart: np.ndarray) -> np.ndarray:
    return np.exp(-2 * apart)


class Memory(NamedTuple):
    """`known` is by task and subject, and `new` by task."""

    known: dict[tuple[str, str], Recollection]
    new: dict[str, Guess]

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        with np.load(folder / MEMORY) as file:
            centres = np.split(np.asarray(np.load(folder / CENTRES, mmap_mode="r")), file["ends"][:-1])
            levels, slopes = file["lines"].T.tolist()
            known = map(Recollection, levels, slopes, centres, np.split(file["weights"], file["ends"][:-1]))
            new = map(Guess, *(file[f"new_{field}"] for field in Guess._fields))
            prompts = [(task, subject) for task, subject in file["prompts"].tolist()]
            return cls(dict(zip(prompts, known, strict=True)), dict(zip(file["tasks"].tolist(), new, strict=True)))
