"""The rated definitions: those that train the model, and those that only judge it."""

import csv
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...text import stem, words

# Collins-Thompson and Callan (2007), section 3.3 and Table 2.
ABSCOND = "abscond; absquatulate; escape; to leave quickly and secretly and hide oneself, often to avoid arrest or prosecution"  # fmt: skip  # noqa: E501
TABLE_2 = {
    "depart secretly": 3,
    "quietly make away, escape": 3,
    "to flee, run away": 2,
    "flee": 2,
    "to get away with": 1,
    "to steal or take": 0,
}


class Rated(NamedTuple):
    word: str
    reference: str
    response: str
    rating: float
    row: dict[str, str]  # every column of its file


def read(data: Path, name: str) -> list[Rated]:
    path = data / "definitions" / f"{name}.csv"
    if not path.is_file():
        raise InputError(f"{path} is missing. Give the data folder that holds definitions/{name}.csv.")
    with path.open(encoding="utf-8", newline="") as file:
        return [Rated(r["word"], r["reference"], r["response"], float(r["rating"]), r) for r in csv.DictReader(file)]


def children(data: Path) -> list[Rated]:
    """The English answers of elva.csv, rated 0 to 2."""
    return [rated for rated in read(data, "elva") if rated.row["kind"] == "english"]


def table_2() -> list[Rated]:
    return [Rated("abscond", ABSCOND, response, rating, {}) for response, rating in TABLE_2.items()]


def own_lines(name: str) -> list[str]:
    """The lines of a model-labelled file in this folder."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def model_labelled() -> list[Rated]:
    return [
        Rated(word, reference, response, 3 - place, {})
        for word, reference, *groups in (line.split(" = ") for line in own_lines("answers.txt"))
        for place, group in enumerate(groups)
        for response in group.split(" | ")
    ]


def _key(text: str) -> str:
    return " ".join(words(text)).removeprefix("to ")


class HeldOut:
    """What the evaluation sets keep out of the encoder's training, and, but for elva.csv, out of the head's."""

    def __init__(self, data: Path) -> None:
        hard, others = [*table_2(), *read(data, "khan")], [*read(data, "gloss_pairs"), *read(data, "phrase_to_word")]
        elva = children(data)
        # No sense of these words is used, under any of its names.
        self.targets = {rated.word for rated in [*hard, *elva]}
        self._unmentioned = {stem(words(rated.word)[-1]) for rated in hard} | {stem("absquatulate")}
        texts = {_key(text) for rated in [*hard, *elva, *others] for text in (rated.reference, rated.response)}
        # An answer of a word or two, such as "bad", is just English: it is held out as an answer to its own word.
        self._texts = {text for text in texts if text.count(" ") >= 2} | set(map(_key, TABLE_2))
        self._texts |= {_key(rated.word) for rated in [*hard, *elva, *others] if rated.word}

    def allows(self, text: str) -> bool:
        return _key(text) not in self._texts and self._unmentioned.isdisjoint(map(stem, words(text)))
