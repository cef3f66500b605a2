"""How well scores agree with human ratings, and the raters with each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class Agreement(NamedTuple):
    """`low` and `high` bound the 95% interval of Pearson's r, by Fisher's z. What is undefined is NaN."""

    n: int
    pearson: float
    spearman: float
    low: float
    high: float


@dataclass(frozen=True)
class Evaluation:
    """One score column against the ratings. `scores` and `ratings` are the pairs behind `by_response`."""

    column: str
    by_response: Agreement
    by_item: dict[str, Agreement]
    by_participant: Agreement | None
    word_count: Agreement
    kappa: float | None
    raters: int
    reliability: float | None
    unscored: int
    scores: np.ndarray
    ratings: np.ndarray


def agreement(scores: Any, ratings: Any) -> Agreement:
    """Over the pairs that have both values."""
    scores, ratings = np.asarray(scores, float), np.asarray(ratings, float)
    both = ~(np.isnan(scores) | np.isnan(ratings))
    scores, ratings, n = scores[both], ratings[both], int(both.sum())
    if n < 4 or np.ptp(scores) == 0 or np.ptp(ratings) == 0:
        return Agreement(n, np.nan, np.nan, np.nan, np.nan)
    from scipy import stats

    pearson: Any = stats.pearsonr(scores, ratings)
    spearman: Any = stats.spearmanr(scores, ratings)
    return Agreement(n, *map(float, (pearson.statistic, spearman.statistic, *pearson.confidence_interval())))


def quadratic_kappa(first: Sequence[float] | np.ndarray, second: Sequence[float] | np.ndarray) -> float:
    """Cohen's kappa with quadratic weights: one minus the squared disagreement over that expected by chance."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - ((first - second) ** 2).mean() / chance) if chance else np.nan


def reliability(ratings: Any) -> float:
    """The reliability of the mean rating, from answers × raters with NaN where a rater gave none.

    This is ICC(3,k) of Shrout & Fleiss (1979). With gaps, the answers' and raters' effects are fitted by least
    squares, and k is the harmonic mean of the ratings an answer. Answers with one rating say nothing and are left out.
    """
    ratings = np.asarray(ratings, float)
    ratings = ratings[(~np.isnan(ratings)).sum(axis=1) > 1]
    ratings = ratings[:, ~np.isnan(ratings).all(axis=0)]
    given = ~np.isnan(ratings)
    counts, freedom = given.sum(axis=1), given.sum() - sum(ratings.shape) + 1
    if len(ratings) < 2 or freedom < 1:
        return np.nan
    within = ratings - np.nanmean(ratings, axis=1, keepdims=True)
    normal = np.diag(given.sum(axis=0)) - (given / counts[:, None]).T @ given
    levelled = ratings - np.linalg.lstsq(normal, np.nansum(within, axis=0), rcond=1e-9)[0]
    means = np.nanmean(levelled, axis=1)
    noise = np.nansum((levelled - means[:, None]) ** 2) / freedom
    return float(1 - noise * (1 / counts).mean() / means.var(ddof=1)) if np.ptp(means) else np.nan
