"""Flexibility and repeats against people's counts and groupings. `benchmarks.originality` prints them."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scorehook.scoring import Scorer
from scorehook.scoring.originality.repeats import flexibility_gains
from scorehook.scoring.screening import screen
from scorehook.scoring.training.originality.ratings import read
from sklearn.metrics import adjusted_mutual_info_score

# What was measured, on how many rows, its value, and its target.
Line = tuple[str, int, str, str]


def with_interval(measure: Callable[[np.ndarray], float], rows: np.ndarray) -> str:
    random = np.random.default_rng(0)
    low, high = np.quantile([measure(random.choice(rows, len(rows))) for _ in range(1000)], [0.025, 0.975])
    return f"{measure(rows):.3f} [{low:.3f}, {high:.3f}]"


def correlation(pairs: np.ndarray) -> float:
    return np.corrcoef(pairs.T)[0, 1]


def partial_correlation(triples: np.ndarray) -> float:
    """Of the first two columns, given the third."""
    precision = np.linalg.inv(np.cov(triples.T))
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


def meanings(scorer: Scorer, rows: pd.DataFrame) -> np.ndarray:
    """Of uses of one object."""
    prompt = rows["prompt"].iloc[0]
    readings = screen(list(rows["response"]), task="uses", subject=prompt)
    return scorer.instruments.originality().predict("uses", prompt, [reading.clean for reading in readings]).meaning


def flexibility(scorer: Scorer, data: Path) -> Iterator[Line]:
    keys, people = ["participant", "prompt"], read(data, "flexibility")
    answers = read(data, "by_participant").merge(people[keys])[[*keys, "response"]]
    people = people.merge(scorer.score(answers, level="participant")[[*keys, "responses", "flexibility"]], on=keys)

    # The shipped thresholds were picked on these people, so the figure to trust picks them again in folds.
    counted = answers[scorer.score(answers)["flag"].isna()]
    grid, found = list(product((0.1, 0.2, 0.3, 0.4), (0.6, 0.7, 0.8, 0.9))), {}
    for prompt, rows in counted.groupby("prompt"):
        vectors = meanings(scorer, rows)
        for participant, places in rows.groupby("participant").indices.items():
            cosines = vectors[places] @ vectors[places].T
            found[participant, prompt] = [flexibility_gains(cosines, kinds).sum() for kinds in grid]
    options = np.array([found.get(tuple(key), [0] * len(grid)) for key in people[keys].to_numpy()])
    folds, human = pd.factorize(people["participant"])[0] % 5, people["human_flexibility"].to_numpy()
    for fold in range(5):
        best = ((options - human[:, None])[folds != fold] ** 2).mean(axis=0).argmin()
        people.loc[folds == fold, "cross-validated"] = options[folds == fold, best]

    for name in ("cross-validated", "flexibility"):
        triples = people[[name, "human_flexibility", "responses"]].to_numpy(float)
        title = "Flexibility, thresholds " + ("as shipped" if name == "flexibility" else "cross-validated")
        yield title, len(people), with_interval(correlation, triples[:, :2]), "≥ .90"
        yield (
            "  partial r, given the number of answers",
            len(people),
            with_interval(partial_correlation, triples),
            "≥ .50",
        )
    yield "  the number of answers alone", len(people), with_interval(correlation, triples[:, 1:]), ""


def same_idea(scorer: Scorer, data: Path) -> Iterator[Line]:
    """The meanings are grouped by average linkage, cut at the cosine that is best for the other four objects."""
    answers, buckets = read(data, "same_idea"), ["bucket_1", "bucket_2"]
    cuts, information, between = np.arange(0.3, 0.8, 0.05), [], []
    for _, rows in answers.groupby("prompt"):
        tree = linkage(meanings(scorer, rows), "average", "cosine")
        groupings = (fcluster(tree, 1 - cut, "distance") for cut in cuts)
        information.append([np.mean([adjusted_mutual_info_score(rows[b], g) for b in buckets]) for g in groupings])
        between.append(adjusted_mutual_info_score(*rows[buckets].to_numpy().T))
    table = np.array(information)
    held_out = np.array([row[(table.sum(axis=0) - row).argmax()] for row in table])
    yield "Same idea: adjusted mutual information", len(answers), with_interval(np.mean, held_out), "≥ .64"
    yield "  between the two people", len(answers), with_interval(np.mean, np.array(between)), ""

    flagged = (scorer.score(answers[["participant", "prompt", "response"]])["flag"] == "duplicate").to_numpy(bool)
    votes = sum(answers.duplicated(["participant", "prompt", bucket]).to_numpy(int) for bucket in buckets)
    for title, hits in {
        "  share of `duplicate` flags that a person agrees with": votes[flagged] > 0,
        "  share flagged of the repeats that both people found": flagged[votes == 2],
    }.items():
        yield title, len(hits), with_interval(np.mean, hits), ""
