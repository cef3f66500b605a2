"""Runs the shipped transformers on the CPU, so that a text's result is the same in any batch.

Two things see to that. Each token is quantised on a scale of its own, and attention, whose sums round differently for
each amount of padding, pads a text to a width that depends on that text alone.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from .. import assets

TOKENIZER = assets.FOLDER / "tokenizer.json"
WIDTHS = (8, 16, 32, 64)
MAX_TOKENS = WIDTHS[-1]
# Enough tokens to pay for fetching the weights from memory, and few enough to stay in the cache.
BATCH_TOKENS = 192
START, END = 101, 102

Tokens = list[int]


@cache
def tokenizer() -> Tokenizer:
    """BERT's, which every network here was published with."""
    return Tokenizer.from_file(str(TOKENIZER))


def pieces(text: str) -> Tokens:
    return tokenizer().encode(text, add_special_tokens=False).ids


def sentence(text: str) -> Tokens:
    return [START, *pieces(text)[: MAX_TOKENS - 2], END]


class States(NamedTuple):
    """For each text: the mean of its tokens' last states, and the last state of its first token."""

    mean: np.ndarray
    first: np.ndarray


class Transformer:
    def __init__(self, path: Path, words: np.ndarray, threads: int) -> None:
        """`words` is from `load_words`. It stands outside the network's file so that two networks can share it."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # A plan for each shape of batch, and a pool for each network, would only take memory.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        # The file's operators are fused already.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._words, self._threads = words, threads

    def __call__(self, texts: Sequence[Tokens]) -> States:
        states = np.empty((2, len(texts), self._words["vector"].shape[1]), np.float32)

        def run(rows: list[int]) -> None:
            states[:, rows] = self._run([texts[row] for row in rows])

        batches = list(_batches(texts))
        if self._threads == 1 or len(batches) == 1:
            list(map(run, batches))
        else:
            with ThreadPoolExecutor(self._threads) as pool:
                list(pool.map(run, batches))
        return States(*states)

    def _run(self, texts: Sequence[Tokens]) -> States:
        sizes = np.array([len(text) for text in texts])
        starts, places = sizes.cumsum() - sizes, np.arange(_width(texts[0]))
        filled = places < sizes[:, None]
        words = self._words[list(chain.from_iterable(texts))]
        inputs = {
            "words": words["vector"] * words["scale"][:, None],
            "tokens": np.where(filled, starts[:, None] + places, starts[:, None]),
            "filled": filled,
        }
        states = np.asarray(self._session.run(None, inputs)[0])
        return States(np.add.reduceat(states, starts) / sizes[:, None].astype(np.float32), states[starts])


def load_words(path: Path) -> np.ndarray:
    """For each token, an int8 `vector` and its `scale`."""
    return np.asarray(np.load(path, mmap_mode="r"))


def _width(text: Tokens) -> int:
    return next(width for width in WIDTHS if len(text) <= width)


def _batches(texts: Sequence[Tokens]) -> Iterator[list[int]]:
    """The texts' numbers, in batches of one width."""
    rows: dict[int, list[int]] = {width: [] for width in WIDTHS}
    sizes = dict.fromkeys(rows, 0)
    for row, text in enumerate(texts):
        width = _width(text)
        rows[width].append(row)
        sizes[width] += len(text)
        if sizes[width] >= BATCH_TOKENS:
            yield rows[width]
            rows[width], sizes[width] = [], 0
    yield from filter(None, rows.values())


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors * vectors).sum(axis=1, keepdims=True))
