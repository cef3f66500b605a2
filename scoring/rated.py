"""A tidy table with human ratings: a `rating` column, or one column a rater, or both."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .calibrating import ratings_in
from .calibration import Calibration, is_whole
from .engine import Engine
from .errors import InputError
from .evaluation import Evaluation, agreement, quadratic_kappa, reliability
from .tables.tidy import listed
from .text import word_count
from .tidy_scores import TidyTable, texts_of

RATER = re.compile(r"(rater|judge|coder)([\W_\d].*|(?-i:[A-Z]))|rating[\W_]*\d+", re.IGNORECASE)
# A column such as `rater_sd` or `rater1_notes` is about the raters, and holds no ratings.
ABOUT_RATERS = re.compile(
    r"[\W_\d](id|name|initials|notes?|comments?|mean|avg|average|median|sum|total|sd|std|var|variance|min|max|range"
    r"|n|count|diff|difference|agreement|reliability)$",
    re.IGNORECASE,
)


class RatedTable(TidyTable):
    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__(frame)
        frame = self.frame
        raters = _raters(frame.columns)
        if not raters and "rating" not in self.roles:
            raise InputError(
                f"the table has no `rating` column, and none such as `rater_1`; it has: {listed(frame.columns)}"
            )
        self.raters = pd.DataFrame({name: _numbers(frame, name) for name in raters}, index=range(len(frame)))
        given = _numbers(frame, self.roles["rating"]) if "rating" in self.roles else self.raters.mean(axis=1)
        self.ratings = np.asarray(given, float)

    def evaluate(self, engine: Engine, calibration: Calibration | None) -> list[Evaluation]:
        scored = self.score(engine, "response", None, calibration)
        is_definition = np.array([item.is_definition for item in self.items], bool)
        evaluations = []
        for kind, column in ((False, "originality"), (True, "definition")):
            if (rows := (is_definition == kind) & ~np.isnan(self.ratings)).any():
                if calibration and calibration.for_definitions == kind:
                    column += "_calibrated"
                evaluations.append(self._evaluation(scored, column, rows))
        if not evaluations:
            raise InputError("no row of the table has a rating")
        return evaluations

    def _evaluation(self, scored: pd.DataFrame, column: str, rated: np.ndarray) -> Evaluation:
        table = pd.DataFrame(
            {
                "score": scored[column].to_numpy(float),
                "rating": self.ratings,
                "item": [item.subject for item in self.items],
                "participant": self.participants,
                "words": [word_count(response) for response in self.responses],
            }
        )
        pairs: Any = table[rated].dropna()
        means = pairs[pairs["participant"] != ""].groupby("participant")[["score", "rating"]].mean()
        scores, ratings = pairs["score"].to_numpy(), pairs["rating"].to_numpy()
        kappa = None
        if column.startswith("definition") and len(ratings) and is_whole(ratings):
            # Raters may use another scale than 0 to 3, so the score is laid over the range that they used.
            on_their_scale = scores if column != "definition" else ratings.min() + scores / 3 * np.ptp(ratings)
            kappa = quadratic_kappa(np.round(on_their_scale), ratings)
        return Evaluation(
            column=column,
            by_response=agreement(scores, ratings),
            by_item={item: agreement(rows["score"], rows["rating"]) for item, rows in pairs.groupby("item")},
            by_participant=agreement(means["score"], means["rating"]) if len(means) else None,
            word_count=agreement(pairs["words"], ratings),
            kappa=kappa,
            raters=self.raters.shape[1],
            reliability=reliability(self.raters[rated]) if self.raters.shape[1] > 1 else None,
            unscored=int(rated.sum()) - len(pairs),
            scores=scores,
            ratings=ratings,
        )


def _raters(columns: Any) -> list[Any]:
    """`rater1_originality` and `rater1_usefulness` are two scales, whose mean would be neither."""
    names = {name: str(name).strip() for name in columns}
    raters = [name for name, text in names.items() if RATER.fullmatch(text) and not ABOUT_RATERS.search(text)]
    by_number: dict[tuple[str, ...], Any] = {}
    for name in raters:
        if (number := tuple(re.findall(r"\d+", names[name]))) and by_number.setdefault(number, name) != name:
            raise InputError(f"`{by_number[number]}` and `{name}` are one rater's: keep the columns of one scale")
    return raters


def _numbers(frame: pd.DataFrame, name: Any) -> np.ndarray:
    return np.array(ratings_in(texts_of(frame[name]), f"under the header: `{name}`"), float)
