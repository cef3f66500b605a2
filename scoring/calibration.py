"""The scorer fitted to a researcher's own ratings.

Two ridge regressions are added up. The shared one is linear in the model's score and features, and serves every
question. Each rated question has its own on what is left: a level, a slope, and a Gaussian kernel over its rated
answers, so that an answer like one that the raters liked moves up. Penalties are chosen by leave-one-out error.
"""

import base64
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from .ridge import ridge_path

# A question keeps at most this many rated answers as kernel centres, which bounds the file and the time to fit.
CENTRES = 400
PENALTIES = np.geomspace(0.03, 300, 13)
# Kernel widths, as multiples of the mean squared distance between answers.
WIDTHS = (0.25, 0.5, 1.0, 2.0)
# A column scaled up by this much is all but free of the penalty.
UNPENALISED = 100.0


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Report(Stored):
    """Pearson r with the ratings, before and after, each rating predicted by a fit that never saw it."""

    ratings: int
    before: float
    after: float
    kappa: float | None = None

    def __str__(self) -> str:
        kappa = "" if self.kappa is None else f" Quadratic weighted kappa is {self.kappa:.3f}."
        return f"On {self.ratings} ratings, cross-validated r rises from {self.before:.3f} to {self.after:.3f}.{kappa}"


class Local(Stored):
    """One question's own regression. `centres` are its rated answers' features, as int8 in base64: never text."""

    level: float
    slope: float
    width: Annotated[float, Field(gt=0)]
    centres: str
    weights: list[float]

    @property
    def points(self) -> np.ndarray:
        return np.frombuffer(base64.b64decode(self.centres), np.int8).reshape(len(self.weights), -1).astype(float)


class Calibration(Stored):
    model: str = ""
    for_definitions: bool = False
    report: Report | None = None
    low: float
    high: float
    mean: float
    stretch: float
    base_mean: float
    base_weight: float
    origin: list[float]
    step: Annotated[float, Field(gt=0)]
    weights: list[float]
    questions: dict[str, Local]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if {len(self.weights), *(local.points.shape[1] for local in self.questions.values())} != {len(self.origin)}:
            raise ValueError("the calibration is damaged: make it again with `scorehook calibrate`")
        return self

    @classmethod
    def fit(cls, questions: Sequence[str], base: np.ndarray, features: np.ndarray, ratings: np.ndarray) -> Self:
        """`questions` names each answer's question, and `base` is the model's own score for it."""
        names, group = np.unique(np.asarray(questions, dtype=object), return_inverse=True)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        origin = features.mean(axis=0, dtype=float)
        step = float(np.abs(features - origin).max()) / 127 or 1.0
        points, centred, target = (features - origin) / step, base - base.mean(), ratings - ratings.mean()

        # Fitted within questions, so that the shared part does not spend itself on their levels.
        spread = float(np.sqrt((points**2).sum(axis=1).mean())) or 1.0
        design = np.column_stack([centred * UNPENALISED, points / spread])
        within, target_within = design.copy(), target.copy()
        for rows in members:
            within[rows] -= design[rows].mean(axis=0)
            target_within[rows] -= target[rows].mean()
        weights, left_out = ridge_path(within, target_within, PENALTIES * 10)
        best = ((left_out - target_within) ** 2).sum(axis=1).argmin()
        shared = weights[best]
        residual = target - design @ shared

        fits = [[_fit_local(centred[rows], points[rows], residual[rows], w) for rows in members] for w in WIDTHS]
        errors = np.array(
            [
                sum(((out - residual[rows]) ** 2).sum(axis=1) for (_, out), rows in zip(fit, members, strict=True))
                for fit in fits
            ]
        )
        width, penalty = np.unravel_index(errors.argmin(), errors.shape)
        predicted = design @ shared
        for (_, out), rows in zip(fits[width], members, strict=True):
            predicted[rows] += out[penalty]
        # Regression pulls scores to the middle, where whole labels would seldom reach the ends of the scale. So for
        # whole ratings the scores are equated: given the ratings' spread.
        equated = is_whole(ratings) and predicted.std() > 0
        return cls(
            low=ratings.min(),
            high=ratings.max(),
            mean=ratings.mean(),
            stretch=min(ratings.std() / predicted.std(), 2.0) if equated else 1.0,
            base_mean=base.mean(),
            base_weight=shared[0] * UNPENALISED,
            origin=origin.tolist(),
            step=step,
            weights=(shared[1:] / spread).tolist(),
            questions={name: local[penalty] for name, (local, _) in zip(names, fits[width], strict=True)},
        )

    def only(self, question: str) -> Self:
        """The part that bears on one question."""
        return self.model_copy(
            update={"questions": {name: q for name, q in self.questions.items() if name == question}}
        )

    def apply(self, question: str, base: np.ndarray, features: np.ndarray) -> np.ndarray:
        centred, points = np.asarray(base, float) - self.base_mean, (features - np.array(self.origin)) / self.step
        # Row by row, since the rounding of a matrix product depends on how many rows it has.
        score = centred * self.base_weight + (points * np.array(self.weights)).sum(axis=1)
        if local := self.questions.get(question):
            near = np.exp(-_squared_distances(points, local.points) / local.width)
            score += local.level + local.slope * centred + (near * np.array(local.weights)).sum(axis=1)
        return np.clip(self.mean + self.stretch * score, self.low, self.high)


def is_whole(ratings: np.ndarray) -> bool:
    return bool((ratings == np.round(ratings)).all())


def _squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Between whole-number points, so that the matrix product is exact in any batch."""
    points = np.round(points)
    return (points**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * points @ centres.T


def _fit_local(
    base: np.ndarray, points: np.ndarray, target: np.ndarray, width: float
) -> tuple[list[Local], np.ndarray]:
    """One question's regression for each penalty, and its leave-one-out predictions (Nyström's method)."""
    centres = np.unique(np.round(points), axis=0)
    centres = centres[np.linspace(0, len(centres) - 1, min(len(centres), CENTRES)).astype(int)]
    between = _squared_distances(centres, centres)
    width *= float(between.mean()) or 1.0
    eigenvalues, basis = np.linalg.eigh(np.exp(-between / width))
    whiten = basis / np.sqrt(np.maximum(eigenvalues, 1e-6))
    kernel = np.exp(-_squared_distances(points, centres) / width) @ whiten
    weights, left_out = ridge_path(np.column_stack([np.ones_like(base), base / 2, kernel]), target, PENALTIES)
    packed = base64.b64encode(centres.astype(np.int8).tobytes()).decode()
    return [
        Local(level=w[0], slope=w[1] / 2, width=width, centres=packed, weights=(whiten @ w[2:]).tolist())
        for w in weights
    ], left_out
