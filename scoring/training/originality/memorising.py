"""Fits what stands between the networks and a rating, and writes the model's files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import solve

from ...meanings import distances, whole
from ...originality import signals as files
from ...originality.memory import CENTRES, MEMORY, Guess, Recollection, kernel
from ...originality.prompts import subject
from ...originality.signals import Networks, Signals
from .. import bert
from ..export import export, export_words, replacing
from .network import ENCODER, SPREAD, Rater, scales

# A known prompt's score is NETWORK × the network + a regression on (RATINGS × the ratings - OVERLAP × the network).
# All were chosen on the `val` rows.
NETWORK, RATINGS, OVERLAP, PENALTY = 0.62, 0.8, 0.32, 0.2


def export_networks(student: Rater, folder: Path) -> Networks:
    """What follows is fitted to the files' own results, with their rounding."""
    folder.mkdir(parents=True, exist_ok=True)
    export(student.body, folder / files.RATER)
    export(bert.load(ENCODER), folder / files.ENCODER)
    export_words(student.body, folder / files.WORDS)
    np.save(folder / files.HEAD, np.append(student.head.weight.detach(), student.head.bias.detach()))
    return Networks(folder)


def by_prompt(rows: pd.DataFrame, networks: Networks) -> Iterator[tuple[tuple[str, str], Signals, np.ndarray]]:
    """Each prompt's task and subject, its answers' signals, and their ratings."""
    for _, group in rows.groupby("question"):
        task, prompt = group.iloc[0][["task", "prompt"]]
        asked = task, subject(task, prompt)
        yield asked, networks.read(*asked, list(group["text"])), np.array(group["rating"], float)


def guesses(rows: pd.DataFrame, networks: Networks) -> dict[str, Guess]:
    """For each task, a regression on the common scale, fitted within prompts that the networks have not seen."""
    found = {}
    for task, group in rows.groupby("task"):
        designs, targets, means = [], [], []
        for asked, signals, ratings in by_prompt(group, networks):
            design = np.column_stack([signals.network, networks.cues(*asked, signals)])
            means.append(np.nanmean(design, axis=0))
            # Each prompt counts the same, whatever its size.
            designs.append(np.nan_to_num(design - means[-1]) / np.sqrt(len(ratings)))
            targets.append(SPREAD * (ratings - ratings.mean()) / ratings.std() / np.sqrt(len(ratings)))
        weights, usual = np.linalg.lstsq(np.vstack(designs), np.concatenate(targets))[0], np.mean(means, axis=0)
        found[task] = Guess(-weights[0] * usual[0], weights[0], usual[1:], weights[1:])
    return found


def recollection(signals: Signals, ratings: np.ndarray) -> Recollection:
    """A kernel ridge regression over one prompt's rated answers, in which those with one gist are pooled.

    It is not fitted to the network's errors, which say too little on answers that the network has learned.
    """
    centres, owner, counts = np.unique(whole(signals.meaning), axis=0, return_inverse=True, return_counts=True)
    spread, usual = ratings.std() / SPREAD, signals.network.mean()
    targets = RATINGS * (ratings - ratings.mean()) - OVERLAP * spread * (signals.network - usual)
    gram = kernel(distances(centres, centres)) + np.diag(PENALTY / counts)
    weights = solve(gram, np.bincount(owner, targets) / counts, assume_a="pos")
    return Recollection(ratings.mean() - NETWORK * spread * usual, NETWORK * spread, centres, weights)


def memorise(rows: pd.DataFrame, networks: Networks, common: dict[str, Guess], folder: Path) -> None:
    """`common` is from `guesses`. A new prompt gets the mean level and spread of its task's rated ones."""
    known = {asked: recollection(signals, ratings) for asked, signals, ratings in by_prompt(rows, networks)}
    new = {}
    for task, guess in common.items():
        level, spread = scales(rows.loc[rows["task"] == task]).to_numpy().mean(axis=0)
        new[task] = Guess(level + spread * guess.level, spread * guess.slope, guess.usual, spread * guess.weights)
    # No scenarios have been rated.
    new["scenario"] = new["completion"]

    with replacing(folder / CENTRES) as staged:
        np.save(staged, np.vstack([entry.centres for entry in known.values()]).astype(np.int8))
    np.savez(
        folder / MEMORY,
        prompts=list(known),
        lines=[(entry.level, entry.slope) for entry in known.values()],
        ends=np.cumsum([len(entry.weights) for entry in known.values()]),
        weights=np.concatenate([entry.weights for entry in known.values()], dtype=np.float32),
        tasks=list(new),
        allow_pickle=False,
        **{f"new_{field}": [getattr(guess, field) for guess in new.values()] for field in Guess._fields},
    )
