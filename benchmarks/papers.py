"""The tables of Harbison & Haarmann (2014) and of Collins-Thompson & Callan (2007), with ours beside them."""

from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy import stats
from scorehook.scoring.common import common_words
from scorehook.scoring.reference import Reference
from scorehook.scoring.screening import screen
from scorehook.scoring.similarity import Comparison, measure, pair_similarities
from scorehook.scoring.spaces import Space
from scorehook.scoring.spaces.pmi import NO_SMOOTHING
from scorehook.scoring.text import word_count

NAMES = {"ave_pmi": "avePMI", "prod_pmi": "prodPMI", "w1_pmi": "w1PMI", "lsa": "LSA"}
PHRASE_TYPES = {"adjectivenouns": "Adj-noun", "compoundnouns": "Compound noun", "verbobjects": "Verb-object"}
TABLE_2 = {
    "lsa": (0.542, 0.648, 0.441),
    "w1_pmi": (0.516, 0.546, 0.544),
    "ave_pmi": (0.661, 0.695, 0.545),
    "prod_pmi": (0.291, 0.670, 0.374),
}
# The light and the cloth scenario in Table 3, then in Table 4. None is where the paper found nothing significant.
TABLES_3_AND_4 = {
    "Prompt: avePMI": (-0.424, -0.184, -0.312, None),
    "Prompt: prodPMI": (-0.357, -0.322, -0.345, None),
    "Prompt: w1PMI": (-0.382, -0.272, -0.416, None),
    "Prompt: LSA": (-0.362, None, -0.335, None),
    "Common words: avePMI": (-0.542, -0.392, -0.571, -0.339),
    "Common words: prodPMI": (-0.502, -0.261, -0.391, -0.309),
    "Common words: w1PMI": (-0.387, -0.273, -0.483, None),
    "Common words: LSA": (-0.370, -0.244, -0.311, -0.341),
    "Elaboration": (0.104, None, None, None),
    "Fluency": (None, None, 0.464, 0.340),
    "Ext. raters": (0.711, 0.679, 0.647, 0.726),
}
# Each method's column, with the paper's rank correlation (Table 4) and errors at the top 1 and top 3 (Table 5).
METHODS = {
    "Random": ("random", 0.3661, 1.4954, 1.6643),
    "Cosine": ("cosine", 0.4731, 0.8194, 1.0540),
    "LSA": ("lsa", 0.4868, 0.8009, 0.9965),
    "Markov": ("markov", 0.6111, 0.7222, 0.7968),
    "LSA + Markov": ("lsa_markov", 0.6365, 1.1111, 1.0650),
}


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for docs/methods.md."""
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.3f}".replace("0.", ".") if isinstance(cell, float) else cell or "" for cell in row)
        print("|", " | ".join(map(str, cells)), "|")


def spearman(scores: Sequence[float] | np.ndarray | pd.Series, ratings: pd.Series) -> float:
    """An empty score ranks lowest, so that a method gains nothing by skipping hard rows."""
    return float(stats.spearmanr(np.nan_to_num(scores, nan=-np.inf), ratings).statistic)


def similarity_tables(space: Space, data: Path) -> None:
    exact = copy(space)
    exact.pmi = copy(space.pmi)
    exact.pmi.smoothing = NO_SMOOTHING

    def correlations(pairs: pd.DataFrame, space: Space) -> dict[str, float]:
        measures = pair_similarities(space, pairs.text1.tolist(), pairs.text2.tolist())
        return {name: spearman(values, pairs.rating) for name, values in measures.items()}

    rows = []
    for title, name in (
        ("WordSim-353", "wordsim353"),
        ("MEN (tuned on)", "men3000"),
        ("SimLex (tuned on)", "simlex999"),
    ):
        pairs = read(data / "similarity" / f"{name}.csv")
        ours, paper = correlations(pairs, space), (0.72, 0.60) if name == "wordsim353" else (None, None)
        rows.append([title, ours["ave_pmi"], correlations(pairs, exact)["ave_pmi"], paper[0], ours["lsa"], paper[1]])
    header = ["Words", "PMI", "PMI, unsmoothed", "Paper", "LSA", "Paper"]
    show("Harbison & Haarmann, Table 1: word similarity (Spearman)", header, rows)

    phrases = read(data / "similarity" / "phrases.csv")
    kinds = [phrases[phrases.type == kind] for kind in PHRASE_TYPES]
    ours = [correlations(pairs, space) for pairs in kinds]
    rows = [
        [NAMES[name], *(cell for found, theirs in zip(ours, paper, strict=True) for cell in (found[name], theirs))]
        for name, paper in TABLE_2.items()
    ]
    rows.append(
        ["avePMI, unsmoothed", *(cell for one in kinds for cell in (correlations(one, exact)["ave_pmi"], None))]
    )
    header = ["Method", *(cell for kind in PHRASE_TYPES.values() for cell in (kind, "Paper"))]
    show("Harbison & Haarmann, Table 2: phrase similarity (Spearman)", header, rows)


def originality_tables(space: Space, data: Path) -> None:
    """As in the paper, a prompt's common words come from the answers being scored. No rating is used for them."""
    answers = read(data / "originality" / "by_participant.csv")
    raters = [name for name in answers if name.startswith("rater_")]
    by_response, by_participant = {}, {}
    for prompt, rows in answers.groupby("prompt"):
        clean = [reading.clean for reading in screen(rows.response.tolist(), task="uses", subject=prompt)]
        scores = rows[["study", "participant", "rating", *raters]].assign(Elaboration=rows.response.map(word_count))
        for point, texts in (("Prompt", [prompt]), ("Common words", common_words(prompt, clean))):
            for name, values in measure(space, clean, [Comparison(space, texts)])[0].items():
                scores[f"{point}: {NAMES[name]}"] = values
        people = scores.groupby(["study", "participant"])
        by_response[prompt] = with_ratings(scores, raters)
        by_participant[prompt] = with_ratings(people.mean().assign(Fluency=people.size()).reset_index(), raters)
    for number, level, found, place in ((3, "response", by_response, 0), (4, "participant", by_participant, 2)):
        rows = [
            [name, *(column[name] for column in found.values()), *paper[place : place + 2]]
            for name, paper in TABLES_3_AND_4.items()
            if all(name in column for column in found.values())
        ]
        title = f"Harbison & Haarmann, Table {number}: originality by {level} (Pearson; empty unless p < .05)"
        show(title, ["Measure", *found, "Paper: light", "Paper: cloth"], rows)


def with_ratings(scores: pd.DataFrame, raters: list[str]) -> dict[str, float | None]:
    """Each measure against the mean rating, within studies: each had its own raters, instructions and time limit."""
    numbers = scores.drop(columns=["study", "participant"])
    numbers -= numbers.groupby(scores.study).transform("mean")
    found = {}
    for name in numbers.columns.intersection(list(TABLES_3_AND_4)):
        both = numbers[[name, "rating"]].dropna()
        result = stats.pearsonr(both[name], both.rating)
        found[name] = float(result.statistic) if result.pvalue < 0.05 else None
    others = [numbers[rater].corr(numbers[raters].drop(columns=rater).mean(axis=1)) for rater in raters]
    return found | {"Ext. raters": float(np.nanmean(others))}


def definition_tables(space: Space, data: Path) -> None:
    answers = read(data / "definitions" / "elva.csv").query("kind == 'english'")
    chance, scored = np.random.default_rng(0), []
    for (word, text), rows in answers.groupby(["word", "reference"]):
        readings = screen(rows.response.tolist(), task="definition", subject=word, reference=text)
        scores = Reference(space, word, text).measure([reading.clean for reading in readings])
        scored.append(rows.assign(**scores, random=chance.random(len(rows))))
    varied = [rows for rows in scored if rows.rating.nunique() > 1]

    def ranking(column: str) -> list[float]:
        each = [spearman(rows[column], rows.rating) for rows in varied]
        return [float(np.mean(each)), float(np.average(each, weights=[len(rows) for rows in varied]))]

    show(
        f"Collins-Thompson & Callan, Table 4: ranking of answers (Spearman, mean of {len(varied)} words)",
        ["Method", "Ours", "Ours, weighted by answers", "Paper"],
        [[name, *ranking(column), paper] for name, (column, paper, *_) in METHODS.items()],
    )
    show(
        "Collins-Thompson & Callan, Table 5: error of the top answers' labels (RMS; ours 0 to 2, the paper's 0 to 3)",
        ["Method", "Top 1", "Paper", "Top 3", "Paper"],
        [
            [name, top_error(scored, column, 1), first, top_error(scored, column, 3), three]
            for name, (column, _, first, three) in METHODS.items()
        ],
    )


def top_error(words: list[pd.DataFrame], column: str, top: int) -> float:
    """How far the labels of each word's top-ranked answers fall short of its best labels. Ties share their places."""
    squares = []
    for rows in words:
        ties = rows.rating.groupby(rows[column].fillna(-np.inf), sort=True)
        ranked = [labels for _, labels in reversed(list(ties)) for _ in labels]
        squares += [
            ((labels - best) ** 2).mean() for labels, best in zip(ranked, rows.rating.nlargest(top), strict=False)
        ]
    return float(np.sqrt(np.mean(squares)))


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values={f"rater_{n}": [""] for n in range(1, 5)})


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--space", "folder", type=click.Path(exists=True, path_type=Path), help="Instead of the shipped one.")
def main(data: Path, folder: Path | None) -> None:
    space = Space.open(folder)
    similarity_tables(space, data)
    originality_tables(space, data)
    definition_tables(space, data)


if __name__ == "__main__":
    main()
