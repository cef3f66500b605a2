"""Packs WordNet into the file that `scoring.definitions.dictionary` reads."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from ...definitions.dictionary import BLOCK, Sense
from ...text import words
from ...wordnet import ANTONYM, DERIVED, HYPERNYM, SIMILAR, Key, WordNet


def tag_counts(wordnet: WordNet, lemma: str) -> dict[Key, float]:
    """How often each sense of a lemma is met: its count in the tagged texts, and a little for its rank."""
    counts, ranks = {}, Counter[str]()
    for key in wordnet.senses[lemma]:
        ranks[key[0]] += 1
        counts[key] = wordnet.tagged.get((lemma, key[0], ranks[key[0]]), 0) + 1 / ranks[key[0]]
    return counts


def linked(wordnet: WordNet, key: Key, symbol: str) -> list[Key]:
    return [pointer.key for pointer in wordnet.synsets[key].pointers if pointer.symbol == symbol]


def opposites(key: Key, linked: Callable[[Key, str], list[Key]]) -> list[Key]:
    """An adjective without an antonym has those of the adjective that it is similar to."""
    return linked(key, ANTONYM) or [other for near in linked(key, SIMILAR) for other in linked(near, ANTONYM)]


def build(wordnet: WordNet, path: Path) -> None:
    numbers = {key: number for number, key in enumerate(wordnet.synsets)}
    links = partial(linked, wordnet)

    def sense(key: Key) -> Sense:
        related = (links(key, SIMILAR) + links(key, DERIVED), links(key, HYPERNYM), opposites(key, links))
        synset = wordnet.synsets[key]
        return Sense(list(synset.lemmas), synset.gloss, *(sorted({numbers[k] for k in keys}) for keys in related))

    entries: dict[str, list[int | str]] = defaultdict(list)
    for lemma in wordnet.senses:
        counts = tag_counts(wordnet, lemma)
        entries[" ".join(words(lemma))] += [numbers[key] for key in sorted(counts, key=lambda key: -counts[key])]
    for (pos, form), verbs in wordnet.exceptions.items():
        if pos == "v" and form.isalpha():
            entries[form] += verbs
    listed, senses = sorted(entries.items()), [*map(sense, numbers)]
    parts = [dict(listed[start : start + BLOCK]) for start in range(0, len(listed), BLOCK)]
    parts += [senses[start : start + BLOCK] for start in range(0, len(senses), BLOCK)]
    blocks = [zlib.compress(json.dumps(part, separators=(",", ":")).encode(), 9) for part in parts]
    np.savez(
        path,
        blocks=np.frombuffer(b"".join(blocks), np.uint8),
        ends=np.cumsum([0, *map(len, blocks)], dtype=np.int32),
        first_words=np.frombuffer("\n".join(word for word, _ in listed[::BLOCK]).encode(), np.uint8),
    )
