"""How fast the papers' measures are, each from a newly opened space, on one core."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from scorehook.scoring.common import shipped_common
from scorehook.scoring.reference import FLOOR, Reference
from scorehook.scoring.similarity import Comparison, measure, pair_similarities
from scorehook.scoring.spaces import Space
from scorehook.scoring.spaces.graph import ALPHA, STAGES
from scorehook.scoring.spaces.space import SHIPPED


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def similarities(answers: pd.DataFrame) -> None:
    """All eight similarity columns, with each prompt's two points of comparison made on the way."""
    space = Space.open(SHIPPED)
    for prompt, rows in answers.groupby("prompt"):
        points = [Comparison(space, point) for point in ([prompt], shipped_common("uses", prompt) or [])]
        measure(space, rows.response.tolist(), points)


def walk_forward(space: Space, word: str, reference: str, texts: Sequence[str]) -> np.ndarray:
    """Eq. 7 as the paper runs it, once for each answer."""
    steps = [space.graph.transitions(stage).T.tocsr() for stage in range(max(STAGES) + 1)]
    wanted, scores = Reference(space, word, reference).terms, np.full(len(texts), np.nan)
    for row, text in enumerate(texts):
        if terms := space.vocabulary.terms(text):
            mass = np.bincount(terms, space.idf[terms] / space.idf[terms].sum(), len(space.vocabulary)).astype("f4")
            ended = mass[wanted]
            for stage in STAGES:
                mass = ALPHA * (steps[stage] @ mass)
                ended += mass[wanted]
            scores[row] = np.log((1 - ALPHA) * ended + FLOOR).sum()
    return scores


def markov_times(data: Path, answers: int = 1_000) -> tuple[float, float, float]:
    """The seconds of the quick path and of forward walks for one reference, and their largest difference."""
    rows = pd.read_csv(data / "definitions" / "elva.csv", keep_default_na=False).query("kind == 'english'")
    word, reference, texts = rows.word.iloc[0], rows.reference.iloc[0], rows.response.unique()[:answers].tolist()
    slow, walked = timed(walk_forward, Space.open(SHIPPED), word, reference, texts)
    quick, looked_up = timed(lambda: Reference(Space.open(SHIPPED), word, reference).markov(texts))
    return quick, slow, float(np.nanmax(np.abs(walked - looked_up)))


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--size", default=20_000, show_default=True, help="Answers. Markov gets a twentieth as many.")
def main(data: Path, size: int) -> None:
    answers = pd.read_csv(data / "originality" / "uses.csv", keep_default_na=False).head(size)
    seconds, _ = timed(similarities, answers)
    print(f"PMI and LSA, {answers.prompt.nunique()} prompts: {len(answers) / seconds:,.0f} answers a second")
    texts = answers.response.tolist()
    seconds, _ = timed(pair_similarities, Space.open(SHIPPED), texts, texts[::-1])
    print(f"PMI and LSA, all-different pairs: {len(texts) / seconds:,.0f} pairs a second")
    quick, slow, difference = markov_times(data, size // 20)
    print(
        f"Markov: {quick * 1e3:.0f} ms against {slow * 1e3:,.0f} ms walking forward, {slow / quick:.0f} times as fast. "
        f"The scores differ by at most {difference:.4f}"
    )


if __name__ == "__main__":
    main()
