"""How well definition scores agree with human ratings, beside Collins-Thompson & Callan's four methods."""

import time
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from rich.console import Console
from rich.table import Table
from scorehook import assets
from scorehook.scoring import Scorer
from scorehook.scoring.calibrating import cross_validated, gather
from scorehook.scoring.definitions.examiner import Examiner
from scorehook.scoring.definitions.model import scores
from scorehook.scoring.evaluation import agreement, quadratic_kappa
from scorehook.scoring.study import Item
from scorehook.scoring.training.definitions import head as fitting
from scorehook.scoring.training.definitions.data import Rated, children, read, table_2

METHODS = ("definition", "markov", "lsa", "lsa_markov", "cosine")


def item(rated: Rated) -> Item:
    return Item(task="definition", word=rated.word or None, reference=[rated.reference])


def scored(scorer: Scorer, rated: Sequence[Rated]) -> list[dict]:
    return [scorer.score_runs(item(row), [[row.response]])[0][0] for row in rated]


def column(rows: Sequence[dict], name: str) -> np.ndarray:
    """An answer without a score ranks last, so that every method is judged on every row."""
    values = np.array([row[name] for row in rows], float)
    return np.nan_to_num(values, nan=np.nanmin(values))


def spearman(found: np.ndarray, rated: Sequence[Rated]) -> float:
    return agreement(found, [row.rating for row in rated]).spearman


def each_word_left_out(data: Path, folder: Path, rated: Sequence[Rated]) -> np.ndarray:
    """Scores by heads that never saw the word. A flagged answer scores 0."""
    examiner = Examiner(folder, threads=1)
    table, found = fitting.gather(examiner, data), np.zeros(len(rated))
    for places, examined in fitting.examine(examiner, rated):
        head = fitting.fit(table.rows(table.words != rated[places[0]].word))
        found[places] = scores(head, examined)[0]
    return found


def on_children(scorer: Scorer, data: Path, folder: Path) -> Table:
    rated = children(data)
    ratings, words = np.array([row.rating for row in rated]), np.array([row.word for row in rated])
    forest = np.array([float(row.row["authors_forest"] or "nan") for row in rated])
    theirs, found = ~np.isnan(forest), each_word_left_out(data, folder, rated)
    by_word = {word: agreement(found[words == word], ratings[words == word]).spearman for word in sorted(set(words))}

    # The shipped head has seen these ratings, so calibration starts from the left-out scores in place of its own.
    evidence = gather(scorer, [item(row) for row in rated], [row.response for row in rated])
    owners = [rated[row].row["participant"] for row in evidence.rows]
    labels = np.zeros(len(rated))
    labels[evidence.rows] = cross_validated(
        evidence._replace(base=found[evidence.rows]), ratings[evidence.rows], owners
    )
    labels = labels.round()

    table = Table("elva.csv, English answers", "rows", "figure", "target")
    for name, rows, figure, target in (
        ("Spearman, each word left out", len(rated), spearman(found, rated), "0.63"),
        ("  mean by word", len(rated), np.mean(list(by_word.values())), ""),
        ("  on the authors' rows", theirs.sum(), agreement(found[theirs], ratings[theirs]).spearman, ""),
        ("  the authors' forest there", theirs.sum(), agreement(forest, ratings).spearman, ""),
        *((f"  {word}", (words == word).sum(), figure, "") for word, figure in by_word.items()),
        ("Kappa, calibrated, five folds by child", len(rated), quadratic_kappa(labels, ratings), "0.80"),
        ("  on the authors' rows", theirs.sum(), quadratic_kappa(labels[theirs], ratings[theirs]), ""),
    ):
        table.add_row(name, str(rows), f"{figure:.3f}", target)
    return table


def on_abscond(scorer: Scorer) -> Table:
    table = Table("abscond", "human", "definition", "label", "covered")
    for rated, row in zip(table_2(), scored(scorer, table_2()), strict=True):
        values = (rated.response, rated.rating, f"{row['definition']:.2f}", row["definition_label"], row["covered"])
        table.add_row(*(str("" if value is None else value) for value in values))
    return table


def beside_the_paper(scorer: Scorer, data: Path, most: int | None) -> Table:
    sets = {"Table 2": table_2()} | {name: read(data, name) for name in ("khan", "gloss_pairs", "phrase_to_word")}
    table = Table("Spearman", "rows", *METHODS)
    for name, rated in sets.items():
        rated = rated[:: -(-len(rated) // most) if most else 1]
        rows = scored(scorer, rated)
        table.add_row(name, str(len(rated)), *(f"{spearman(column(rows, method), rated):.3f}" for method in METHODS))
    return table


def speed(scorer: Scorer, data: Path) -> str:
    answers: dict[tuple[str, str], set[str]] = {}
    for rated in children(data):
        answers.setdefault((rated.word, rated.reference), set()).add(rated.response)
    scored(scorer, table_2())
    start = time.process_time()
    for (word, reference), responses in answers.items():
        scorer.score_runs(Item(word=word, reference=[reference]), [[response] for response in sorted(responses)])
    each = (time.process_time() - start) / sum(map(len, answers.values()))
    return f"{each * 1000:.2f} ms of one core for each distinct answer of elva.csv, screening included"


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--models", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Not the shipped ones.")
@click.option("--most", type=click.IntRange(min=10), help="Score only this many rows of the larger sets.")
@click.option("--no-refit", is_flag=True, help="Skip elva.csv, for which the head is fitted twelve times.")
def main(data: Path, models: Path | None, most: int | None, no_refit: bool) -> None:
    console, scorer = Console(), Scorer(threads=1, models=models)
    console.print(speed(scorer, data))
    console.print(on_abscond(scorer))
    console.print(beside_the_paper(scorer, data, most))
    if not no_refit:
        console.print(on_children(scorer, data, models or assets.FOLDER))


if __name__ == "__main__":
    main()
