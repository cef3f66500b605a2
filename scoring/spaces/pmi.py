"""Pointwise mutual information from exact counts of the paragraphs that two terms share.

A table of every pair would outgrow the corpus, so the space keeps each paragraph's distinct terms instead. Paragraphs
with equally many lie together as one matrix, which needs no index and can be searched at the speed of memory.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .files import release

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# How many postings are handled at once. It bounds the memory of a search, whatever the size of the corpus.
_BLOCK = 1 << 18


class Smoothing(NamedTuple):
    prior: float
    power: float


NO_SMOOTHING = Smoothing(0, 1)
# Chosen on MEN and SimLex-999.
SMOOTHING = Smoothing(0.2, 0.9)


class Pmi:
    def __init__(
        self, postings: np.ndarray, paragraphs: np.ndarray, frequency: np.ndarray, smoothing: Smoothing
    ) -> None:
        """`postings` holds the paragraphs from the shortest up, and `paragraphs[n]` says how many have n terms."""
        self.postings, self.paragraphs, self.frequency, self.smoothing = postings, paragraphs, frequency, smoothing
        self._total, self._least = int(paragraphs.sum()), float(frequency.max(initial=1)) ** -2
        # Prompts share many of their common words.
        self.together = lru_cache(maxsize=32)(self._together)

    def __len__(self) -> int:
        return len(self.frequency)

    def value(self, together: np.ndarray, firsts: np.ndarray | int, seconds: np.ndarray) -> np.ndarray:
        """Harbison & Haarmann's Eq. 2, freq(i,j) / (freq(i) freq(j)), smoothed for a small corpus.

        The prior draws a pair that was seldom seen towards chance, and the power lessens PMI's bias to rare words.
        """
        prior, power = self.smoothing
        product = self.frequency[firsts] * self.frequency[seconds].astype(np.float64)
        return (together + np.float64(prior)) / (product + prior * self._total) ** power

    def log10(self, values: np.ndarray) -> np.ndarray:
        """Without smoothing a PMI can be 0. It then counts as the least that a pair in this corpus could have."""
        return np.log10(np.where(values > 0, values, self._least))

    def _together(self, term: int) -> np.ndarray:
        """freq(term, j) for every term j."""
        counts = np.zeros(len(self), np.int64)
        for block in self._blocks():
            rows = np.flatnonzero(block == term) // block.shape[1]
            np.add.at(counts, block.take(rows, axis=0).ravel(), 1)
        return counts.astype(np.min_scalar_type(counts[term]))

    def together_in_pairs(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """freq(i,j) for each pair of terms, in one pass over the corpus however many terms there are."""
        terms, places = np.unique(np.sort([firsts, seconds], axis=0), return_inverse=True)
        pairs, order = np.unique(places.reshape(2, -1).T, axis=0, return_inverse=True)
        # Terms are numbered from the most frequent, so the long list is marked once and the short ones look it up.
        frequent, starts = np.unique(pairs[:, 0], return_index=True)
        partners = np.split(pairs[:, 1], starts[1:])
        counts = np.zeros(len(pairs), np.int64)
        for matrix in self.matrices(postings=32 * _BLOCK):
            holders = matrix[:, terms].tocsc()
            lists = np.split(holders.indices, holders.indptr[1:-1])
            marked = np.zeros(len(matrix.indptr) - 1, bool)
            for term, start, others in zip(frequent, starts, partners, strict=False):
                marked[lists[term]] = True
                counts[start : start + len(others)] += [np.count_nonzero(marked.take(lists[j])) for j in others]
                marked[lists[term]] = False
        return counts[order]

    def matrices(self, postings: int) -> Iterator["csr_array"]:
        """The table of paragraphs by terms, in pieces with about so many postings."""
        from scipy.sparse import csr_array

        start = end = 0
        widths = []
        for block in self._blocks():
            widths.append(np.full(len(block), block.shape[1], np.int32))
            end += block.size
            if end - start >= postings or end == len(self.postings):
                starts = np.concatenate([np.zeros(1, np.int32), *widths]).cumsum(dtype=np.int32)
                content = (np.ones(end - start, bool), self.postings[start:end].astype(np.int32), starts)
                yield csr_array(content, shape=(len(starts) - 1, len(self)))
                start, widths = end, []

    def _blocks(self) -> Iterator[np.ndarray]:
        start = 0
        for width in np.flatnonzero(self.paragraphs).tolist():
            end = start + width * int(self.paragraphs[width])
            matrix, step = self.postings[start:end].reshape(-1, width), _BLOCK // width
            yield from (matrix[row : row + step] for row in range(0, len(matrix), step))
            start = end
        release(self.postings)
