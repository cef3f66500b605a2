"""Harbison & Haarmann's (2014) four similarities between phrases."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from .errors import InputError
from .limits import IDEA_CHARACTERS
from .spaces import Space
from .spaces.bags import Bags
from .spaces.lsa import cosines

MEASURES = ("ave_pmi", "prod_pmi", "w1_pmi", "lsa")
# The sizes of batches, which bound the memory. Those of pairs are large, as each takes a pass over the corpus.
_TEXTS, _ROWS, _WORD_PAIRS = 512, 30_000, 1_000_000

Measures = dict[str, np.ndarray]


class Comparison:
    """A point of comparison, which is a prompt or the common words, made ready for any number of answers."""

    def __init__(self, space: Space, point: Sequence[str]) -> None:
        self._pmi = space.pmi
        terms = [term for text in point for term in space.corpus_terms(text)]
        self._terms, self._centroid = Counter(terms), space.lsa.centroids(Bags([terms]))
        self._together = {term: space.pmi.together(term) for term in self._terms}

    def of(self, bags: Bags, centroids: np.ndarray) -> Measures:
        sums, logarithms, firsts = self._by_term(bags.terms)
        return {
            "ave_pmi": bags.sums(sums) / (bags.sizes * self._terms.total()),
            "prod_pmi": bags.sums(logarithms),
            "w1_pmi": bags.firsts(firsts),
            "lsa": cosines(centroids, self._centroid),
        }

    def mean_log_pmi(self, bags: Bags) -> np.ndarray:
        return bags.sums(self._by_term(bags.terms)[1]) / (bags.sizes * self._terms.total())

    def _by_term(self, terms: np.ndarray) -> np.ndarray:
        """For each term: the sum of its PMIs with the point's terms, the sum of their logarithms, and the first."""
        found = np.full((3, len(terms)), 0.0 if self._terms else np.nan)
        for place, (term, times) in enumerate(self._terms.items()):
            values = self._pmi.value(self._together[term][terms], term, terms)
            found[0] += times * values
            found[1] += times * self._pmi.log10(values)
            if place == 0:
                found[2] = values
        return found


def measure(space: Space, texts: Sequence[str], points: Sequence[Comparison]) -> list[Measures]:
    """The texts' four measures against each point. NaN where a text or the point has no known word."""
    batches = []
    for start in range(0, len(texts), _TEXTS):
        bags = Bags(map(space.corpus_terms, texts[start : start + _TEXTS]))
        centroids = space.lsa.centroids(bags)
        batches.append([point.of(bags, centroids) for point in points])
    return [_joined([batch[place] for batch in batches]) for place in range(len(points))]


def pair_similarities(space: Space, firsts: Sequence[str], seconds: Sequence[str]) -> Measures:
    """The four measures between each first text and its second. NaN where either has no known word."""
    for row, texts in enumerate(zip(firsts, seconds, strict=True), start=1):
        # The work grows with the product of the two lengths.
        if max(map(len, texts)) > IDEA_CHARACTERS:
            raise InputError(f"Pair {row} has a text of over {IDEA_CHARACTERS:,} characters. Shorten it or remove it.")
    batches, left, right, work = [], [], [], 0
    for first, second in zip(firsts, seconds, strict=True):
        left.append(space.corpus_terms(first))
        right.append(space.corpus_terms(second))
        work += len(left[-1]) * len(right[-1])
        if work > _WORD_PAIRS or len(left) == _ROWS:
            batches.append(_pairs(space, left, right))
            left, right, work = [], [], 0
    return _joined([*batches, _pairs(space, left, right)])


def _pairs(space: Space, left: list[list[int]], right: list[list[int]]) -> Measures:
    size = len(space.pmi)
    # A row's bag holds every pair of its terms, each as one number.
    pairs = Bags([i * size + j for i, j in product(*row)] for row in zip(left, right, strict=True))
    first, second = np.divmod(pairs.terms, size)
    values = space.pmi.value(space.pmi.together_in_pairs(first, second), first, second)
    return {
        "ave_pmi": pairs.sums(values) / pairs.sizes,
        "prod_pmi": pairs.sums(space.pmi.log10(values)),
        "w1_pmi": pairs.firsts(values),
        "lsa": cosines(space.lsa.centroids(Bags(left)), space.lsa.centroids(Bags(right))),
    }


def _joined(batches: list[Measures]) -> Measures:
    return {name: np.concatenate([np.empty(0), *(batch[name] for batch in batches)]) for name in MEASURES}
