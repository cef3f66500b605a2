"""What the networks and the shipped space make of an answer, before any memory of rated answers."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..similarity import Comparison
from ..spaces import Space
from ..spaces.bags import Bags
from ..spaces.lsa import cosines
from ..transformer import Transformer, load_words, sentence, unit
from .prompts import NAMING, OBVIOUS, QUESTIONS, gist, plain, put_tokens

RATER, HEAD = "originality-rater.onnx", "originality-head.npy"
ENCODER, WORDS = "originality-meaning.onnx", "originality-words.npy"


class Signals(NamedTuple):
    """For each answer: the rater's score on the scale common to all prompts, its gist, and the meaning of that."""

    network: np.ndarray
    gists: list[str]
    meaning: np.ndarray


class Networks:
    """A fine-tuned transformer that rates an answer, and the same one as it was published, which gives its meaning."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        words = load_words(folder / WORDS)
        self._rater, self._encoder = (Transformer(folder / name, words, threads) for name in (RATER, ENCODER))
        self._head = np.load(folder / HEAD)
        # Never a study's own space, which the cues' weights do not fit.
        self._space = Space.open()
        self._prompt = lru_cache(maxsize=64)(self._read_prompt)

    def read(self, task: str, subject: str, texts: Sequence[str]) -> Signals:
        asked, texts = QUESTIONS[task].format(subject), [plain(text) for text in texts]
        gists = [gist(text, subject if task in NAMING else "") for text in texts]
        states = self._rater([put_tokens(asked, text) for text in texts]).mean
        return Signals((states * self._head[:-1]).sum(axis=1, dtype=float) + self._head[-1], gists, self._embed(gists))

    def cues(self, task: str, subject: str, signals: Signals) -> np.ndarray:
        """What the rater makes too little of on a new prompt: cosine and mean log PMI with it, and log length.

        PMI is NaN without known words.
        """
        obvious, comparison = self._prompt(task, subject)
        pmi = comparison.mean_log_pmi(Bags(map(self._space.corpus_terms, signals.gists)))
        lengths = [math.log(len(set(text.split())) or 1) for text in signals.gists]
        return np.column_stack([cosines(signals.meaning, obvious), pmi, lengths])

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        return unit(self._encoder(list(map(sentence, places))).mean)[[places[text] for text in texts]]

    def _read_prompt(self, task: str, subject: str) -> tuple[np.ndarray, Comparison]:
        phrases = self._embed([phrase.format(subject) for phrase in OBVIOUS[task]])
        return unit(phrases.sum(axis=0, keepdims=True)), Comparison(self._space, [subject])
