"""Texts as the definition encoder sees them."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..transformer import Transformer, load_words, sentence, tokenizer, unit

ENCODER, WORDS, READ_OUTS = "definition.onnx", "definition-words.npy", "definition-read-outs.npz"
# Vectors are whole numbers of this length. Their products are exact in float32, so no batch or BLAS can move a score.
LENGTH = 1024
# Words and glosses recur from answer to answer, and this many are kept.
REMEMBERED = 8_000
NEAREST = 12


class Meaning(NamedTuple):
    vector: np.ndarray
    tone: float  # from -1 to 1
    heap: float  # log odds that the text is a heap of keywords
    # Some texts lie near everything, which inflates their cosines. These two let the head allow for that.
    vague: float  # cosine with empty phrases such as "when you do something"
    crowd: float  # mean cosine with the nearest of a thousand other definitions


class ReadOuts(NamedTuple):
    """What gives the fields of `Meaning`: two rows of weights that end in their bias, and two sets of vectors."""

    tone: np.ndarray
    heap: np.ndarray
    vague: np.ndarray
    crowd: np.ndarray


def stacked(meanings: Iterable[Meaning]) -> np.ndarray:
    return np.array([meaning.vector for meaning in meanings], np.float32)


def cosines(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return (rows @ columns.T).astype(float) / LENGTH**2


class Meanings:
    def __init__(self, folder: Path, threads: int) -> None:
        self._encoder = Transformer(folder / ENCODER, load_words(folder / WORDS), threads)
        with np.load(folder / READ_OUTS) as file:
            self._read_outs = ReadOuts(*(file[name].astype(np.float32) for name in ReadOuts._fields))
        self._remembered: dict[str, Meaning] = {}

    def is_common(self, word: str) -> bool:
        """Whether the encoder knows the word whole. It reads any other by its spelling, which can mislead."""
        return tokenizer().token_to_id(word) is not None

    def of(self, recurring: Sequence[str], passing: Sequence[str] = ()) -> dict[str, Meaning]:
        """The meaning of each text. Those of `recurring` are remembered."""
        remembered = self._remembered
        found = {text: remembered[text] for text in (*recurring, *passing) if text in remembered}
        if new := list(dict.fromkeys(text for text in (*recurring, *passing) if text not in found)):
            found.update(zip(new, self._read(new), strict=True))
        # A full store is replaced, not cleared, since another thread may be reading it.
        if len(remembered) > REMEMBERED:
            remembered = self._remembered = {}
        remembered.update((text, found[text]) for text in recurring)
        return found

    def _read(self, texts: Sequence[str]) -> Iterator[Meaning]:
        states, (tone, heap, vague, crowd) = self._encoder(list(map(sentence, texts))), self._read_outs
        vectors = np.rint(unit(states.mean) * LENGTH)
        columns = (
            np.tanh((states.mean * tone[:-1]).sum(axis=1) + tone[-1]),
            (states.first * heap[:-1]).sum(axis=1) + heap[-1],
            cosines(vectors, vague)[:, 0],
            np.partition(cosines(vectors, crowd), -NEAREST)[:, -NEAREST:].mean(axis=1),
        )
        # A copy each, so that a remembered vector does not keep its whole batch in memory.
        return map(Meaning, (vector.astype(np.int16) for vector in vectors), *(column.tolist() for column in columns))
