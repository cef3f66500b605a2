"""Makes a calibration from rated responses, and checks that it helps."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .calibration import Calibration, Report, is_whole
from .digest import digest
from .engine import Engine
from .errors import InputError
from .evaluation import agreement, quadratic_kappa
from .study import Item
from .tables.csv_text import NUMBER

NOT_RATED = {"", "na", "n/a", "nan", ".", "-", "null"}
MISSING_CODES = (-99, -999)
FOLDS = 5
FEWEST_RATINGS = 30
# A rise in r that is smaller than this is not worth a second scale.
LEAST_GAIN = 0.01


class Evidence(NamedTuple):
    """For each scored response: its place in the input, its question, and the model's score and features."""

    rows: np.ndarray
    questions: np.ndarray
    base: np.ndarray
    features: np.ndarray


def gather(engine: Engine, items: Sequence[Item], responses: Sequence[str]) -> Evidence:
    """Flagged responses have no features, and are left out."""
    by_question: dict[str, list[int]] = {}
    for row, item in enumerate(items):
        by_question.setdefault(item.question, []).append(row)
    parts = []
    for question, rows in by_question.items():
        batch = engine.batch(items[rows[0]], [[responses[row]] for row in rows])
        scored = {row: place for row, [place] in zip(rows, batch.places, strict=True) if place is not None}
        if scored:
            base, features = (values[list(scored.values())] for values in batch.evidence())
            parts.append((np.array(list(scored)), np.full(len(scored), question, object), base.astype(float), features))
    if not parts:
        raise InputError("none of the rated answers can be scored")
    return Evidence(*map(np.concatenate, zip(*parts, strict=True)))


def cross_validated(evidence: Evidence, ratings: np.ndarray, owners: Sequence[str]) -> np.ndarray:
    """Each rating as predicted without its owner's fold."""
    order = sorted(set(owners), key=digest)
    fold_of = {owner: place % FOLDS for place, owner in enumerate(order)}
    folds = np.array([fold_of[owner] for owner in owners])
    _, questions, base, features = evidence
    predicted = np.empty(len(ratings))
    for fold in range(FOLDS):
        train = folds != fold
        fitted = Calibration.fit(list(questions[train]), base[train], features[train], ratings[train])
        for question in set(questions[~train]):
            test = ~train & (questions == question)
            predicted[test] = fitted.apply(question, base[test], features[test])
    return predicted


def calibrate(
    engine: Engine,
    items: Sequence[Item],
    responses: Sequence[str],
    ratings: Sequence[float],
    participants: Sequence[str],
) -> Calibration:
    if len({len(items), len(responses), len(ratings), len(participants)}) > 1:
        raise InputError("the items, responses, ratings and participants must be lists of one length")
    kinds = {item.is_definition for item in items}
    if len(kinds) > 1:
        raise InputError("ideas and definitions are rated on different scales: calibrate them one at a time")
    rated = [row for row, rating in enumerate(ratings) if np.isfinite(rating)]
    evidence = gather(engine, [items[row] for row in rated], [responses[row] for row in rated])
    rows = [rated[int(row)] for row in evidence.rows]
    target = np.array([ratings[row] for row in rows], float)
    if len(rows) < FEWEST_RATINGS:
        raise InputError(f"calibration needs {FEWEST_RATINGS} rated answers with no flag, and there are {len(rows)}")
    if np.ptp(target) == 0:
        raise InputError("every answer has the same rating, so there is nothing to fit")
    owners = [participants[row] for row in rows]
    if len(set(owners)) < FOLDS:
        owners = [responses[row].casefold() for row in rows]
    if len(set(owners)) < FOLDS:
        raise InputError(f"calibration needs at least {FOLDS} different answers")

    predicted = cross_validated(evidence, target, owners)
    before, after = np.nan_to_num(agreement(evidence.base, target).pearson), agreement(predicted, target)
    if not (after.low > 0 and after.pearson - before >= LEAST_GAIN):
        raise InputError(
            f"calibration brings no gain on these {len(rows)} ratings (r = {before:.3f} without it, "
            f"{after.pearson:.3f} with it, cross-validated), so none was made. More ratings may help"
        )
    kappa = quadratic_kappa(np.round(predicted), target) if is_whole(target) else None
    for_definitions = kinds.pop()
    return Calibration.fit(list(evidence.questions), evidence.base, evidence.features, target).model_copy(
        update={
            "model": engine.instruments.version(is_definition=for_definitions),
            "for_definitions": for_definitions,
            "report": Report(ratings=len(rows), before=before, after=after.pearson, kappa=kappa),
        }
    )


def ratings_in(cells: Iterable[str], where: str) -> list[float]:
    """NaN where there is none. No rating scale reaches the thousands, so a comma is a decimal mark."""
    ratings = []
    for row, cell in enumerate(cells, 1):
        is_rated = cell.strip().casefold() not in NOT_RATED
        if is_rated and not re.fullmatch(NUMBER, cell.strip()):
            raise InputError(f"row {row} {where} is {cell!r}, which is not a number")
        ratings.append(float(cell.replace(",", ".")) if is_rated else np.nan)
    return [np.nan if rating in MISSING_CODES else rating for rating in ratings]
