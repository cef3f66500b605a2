"""Model-labelled lessons for the definition encoder, made by rule from WordNet and two rated sets."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...definitions.idioms import IDIOMS
from ...definitions.wording import joined, tokens
from ...text import content_words
from ...wordnet import ANTONYM, DERIVED, HYPERNYM, SIMILAR, Key, WordNet
from .data import HeldOut, own_lines, read
from .senses import linked, opposites, tag_counts

# Ways to say a thing and to deny it, by part of speech.
SAYING = {
    "a": "being {}|very {}|really {}|when something is {}|someone who is {}|it's {}|to be {}|when you're {}|"
    "describes something that is {}",
    "v": "to {}|to {}|to {} something|when you {}|to {} someone|when people {}|it's when you {}|like you {}",
    "n": "it's {}|like {}|it is like {}|kind of {}",
    "r": "doing it {}|done {}",
}
DENYING = {
    "a": "not {}|not {}|not {}|not {} at all|isn't {}|when something is not {}|never {}|opposite of {}|"
    "someone who isn't {}|not being {}|not very {}|it's not {}",
    "v": "to not {}|not {}|not to {}|when you don't {}|to never {}|doesn't {}|does not {}|won't {}|fail to {}",
    "n": "no {}|not {}|without {}|lack of {}|having no {}|lacking {}|absence of {}",
    "r": "not {}|never {}",
}
# Frames that are opposite when they hold the same word.
POLES = {
    "v": [
        (
            "able to {}|you can {} it|can {}|possible to {}|something you can {}|it can {}",
            "unable to {}|you can't {} it|cannot {}|impossible to {}|something you can't {}|not able to {}|"
            "nobody can {} it|can not {}|you cant {}",
        ),
        ("easy to {}|not hard to {}|simple to {}", "hard to {}|difficult to {}|not easy to {}"),
        (
            "willing to {}|wanting to {}|eager to {}|likes to {}",
            "unwilling to {}|not wanting to {}|refusing to {}|doesn't want to {}|reluctant to {}",
        ),
        ("to make someone {}|to cause to {}|let them {}", "to stop someone from {}|to prevent {}|not let them {}"),
    ],
    "a": [("to make more {}|to make {}|become more {}|to get {}", "to make less {}|become less {}|stop being {}")],
    "n": [
        ("having {}|full of {}|with a lot of {}|showing {}", "without {}|having no {}|free of {}|with little {}"),
        ("to increase {}|more {}|to cause {}", "to reduce {}|less {}|to remove {}|to prevent {}"),
    ],
}
# A gloss that holds the first is turned round by the second.
REVERSALS = {
    "not ": "", "lacking in ": "full of ", "lacking ": "having ", "without ": "with ", "having no ": "having ",
    "free from ": "full of ", "incapable of ": "capable of ", "capable of ": "incapable of ", "cannot ": "can ",
    "impossible ": "possible ", "unable ": "able ", "difficult ": "easy ", "more ": "less ", "less ": "more ",
    "having ": "not having ", "showing ": "showing no ", "causing ": "causing no ", "can ": "can't ",
    "is ": "is not ", "has ": "doesn't have ",
}  # fmt: skip
_REVERSIBLE = re.compile(rf"\b({'|'.join(REVERSALS)})")
# How much of the training each part of speech gets, for each of its words.
EMPHASIS = {"a": 1.5, "v": 2.0, "n": 0.6, "r": 0.6}
GLOSS_WORDS = 18


class Lesson(NamedTuple):
    """`first` and `second` mean the same. `unlike` does not, and if `opposed` it means the opposite."""

    first: str
    second: str
    unlike: str | None = None
    opposed: bool = True
    tone: float | None = None  # of `first` and `second`


def as_screened(text: str) -> str:
    """As the screen gives an answer to the model."""
    return joined(tokens(text))


class Lessons:
    def __init__(self, data: Path, wordnet: WordNet, commonness: Callable[[str], float], seed: int) -> None:
        self._wordnet, self._random, self._held_out = wordnet, random.Random(seed), HeldOut(data)
        self._barred = {key for word in self._held_out.targets for key in wordnet.senses.get(word, ())}
        self._barred |= {key for key, synset in wordnet.synsets.items() if not self._held_out.allows(synset.gloss)}
        # By synset: its lemmas, weighted by how likely each is to be met, and to be meant in this sense.
        self._names: dict[Key, dict[str, float]] = defaultdict(dict)
        for lemma in wordnet.senses:
            if re.fullmatch(r"[a-z][a-z '-]+[a-z]", lemma) and self._held_out.allows(lemma):
                self._weigh(lemma, commonness(lemma))
        self._names = dict(self._names)
        self._tones = self._spread_tones()
        self._rated = [*filter(self._is_allowed, _rated_lessons(data, self._held_out, self._random))]

    def _is_allowed(self, lesson: Lesson) -> bool:
        return all(map(self._held_out.allows, (lesson.first, lesson.second, lesson.unlike or "")))

    def _weigh(self, lemma: str, commonness: float) -> None:
        counts = tag_counts(self._wordnet, lemma)
        total = sum(counts.values())
        for key, count in counts.items():
            synset = self._wordnet.synsets[key]
            weight = count / total * total**0.3 * commonness * (0.6 if " " in lemma or "-" in lemma else 1)
            if key[0] == "n" and commonness <= 1:
                # Most nouns are species, chemicals and compounds, which nobody is asked to define.
                abstract = " " not in lemma and linked(self._wordnet, key, DERIVED)
                weight *= 1 if abstract else 0.05
            if lemma in synset.lemmas and key not in self._barred:
                self._names[key][lemma] = weight

    def _spread_tones(self) -> dict[Key, float]:
        tones: dict[Key, float] = {}
        for tone, pos, *seeds in map(str.split, own_lines("tones.txt")):
            for seed in seeds:
                if first := [key for key in self._wordnet.senses.get(seed, ()) if key[0] == pos][:1]:
                    tones[first[0]] = float(tone)
        for symbol in (SIMILAR, DERIVED):
            for key, tone in list(tones.items()):
                for other in self._linked(key, symbol):
                    tones.setdefault(other, tone)
        return tones

    def _linked(self, key: Key, symbol: str) -> list[Key]:
        return [other for other in linked(self._wordnet, key, symbol) if other in self._names]

    def _name(self, key: Key, but: str = "") -> str:
        """One of the synset's lemmas, or its gloss if it has no other."""
        names = {name: weight for name, weight in self._names[key].items() if name != but}
        return self._random.choices(list(names), list(names.values()))[0] if names else self._gloss(key)

    def _gloss(self, key: Key) -> str:
        gloss = self._wordnet.synsets[key].gloss
        clauses = [c for c in re.sub(r"\([^)]*\)", "", gloss).split(";") if content_words(c)] or [gloss]
        clause = clauses[0] if self._chance(0.6) else self._random.choice(clauses)
        return " ".join(clause.split()[:GLOSS_WORDS]).removeprefix("to ")

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _frame(self, frames: str, text: str) -> str:
        return self._random.choice(frames.split("|")).format(text)

    def _say(self, text: str, pos: str) -> str:
        return self._frame(SAYING[pos], text) if self._chance(0.22) else text

    def _deny(self, text: str, pos: str) -> str:
        if found := _REVERSIBLE.search(text):
            return text[: found.start()] + REVERSALS[found[0]] + text[found.end() :]
        return self._frame(DENYING[pos], re.sub(r"^(a|an|the) ", "", text))

    def _turned(self, text: str) -> str | None:
        """A phrase with its first word that has an antonym swapped for it: nearly the same words, and wrong."""
        parts = text.split()
        for place, word in enumerate(parts if len(parts) > 1 else []):
            commonest = self._wordnet.senses.get(word, [])[:1] if content_words(word) else []
            if contraries := [other for key in commonest for other in self._linked(key, ANTONYM)]:
                return " ".join([*parts[:place], self._name(contraries[0]), *parts[place + 1 :]])
        return None

    def _paraphrase(self, key: Key, name: str) -> tuple[str, str]:
        """Another way to put a word's meaning, and its part of speech."""
        roll = self._random.random()
        symbol = (SIMILAR if key[0] == "a" else HYPERNYM) if roll < 0.14 else DERIVED
        if roll < 0.24 and (near := self._linked(key, symbol)):
            other = self._random.choice(near)
            return (self._gloss(other) if symbol == DERIVED or self._chance(0.3) else self._name(other)), other[0]
        # An example in place of a definition is how people often explain a word.
        if roll < 0.34 and (examples := self._wordnet.synsets[key].examples):
            return self._random.choice(examples), key[0]
        if roll > 0.96:
            return f"{self._name(key, name)}, {self._gloss(key)}", key[0]
        return (self._name(key, name) if roll > 0.72 else self._gloss(key)), key[0]

    def _lesson(self, key: Key) -> Lesson:
        pos, name, tone = key[0], self._name(key), self._tones.get(key)
        second, second_pos = self._paraphrase(key, name)
        first = name
        is_example = second in self._wordnet.synsets[key].examples
        if self._chance(0.8 if is_example else 0.25) and (gloss := self._gloss(key)) not in second:
            first = gloss
        if is_example:
            return Lesson(first, second)
        if self._chance(0.12) and (turned := self._turned(second)):
            return Lesson(first, second, turned, opposed=False)
        roll = self._random.random()
        if roll < 0.05 and pos in POLES and (pos != "n" or tone or opposites(key, self._linked)):
            same, other = self._random.sample(self._random.choice(POLES[pos]), 2)
            synonym = self._name(key, name) if len(self._names[key]) > 1 else name
            return Lesson(self._frame(same, name), self._frame(same, synonym), self._frame(other, name))
        if roll < 0.62 and (contraries := opposites(key, self._linked)):
            against = self._random.choice(contraries)
            opposite = self._name(against) if self._chance(0.65) else self._gloss(against)
            if roll < (0.24 if pos == "a" else 0.12):
                first = first if self._chance(0.6) else second
                return Lesson(first, self._deny(opposite, pos), self._say(opposite, pos), tone=tone)
            if roll > 0.59:
                antonym = self._name(against)
                return Lesson(second, f"{name}, not {antonym}", f"{antonym}, not {name}", tone=tone)
            return Lesson(first, self._say(second, second_pos), self._say(opposite, pos), tone=tone)
        if roll > (0.95 if pos == "n" else 0.78):
            if self._chance(0.3):
                denied = None if tone is None else -tone
                return Lesson(self._deny(first, pos), self._deny(second, second_pos), second, tone=denied)
            if self._chance(0.5):
                return Lesson(self._say(first, pos), second, self._deny(first, pos), tone=tone)
            return Lesson(first, self._say(second, second_pos), self._deny(second, second_pos), tone=tone)
        return Lesson(self._say(first, pos), self._say(second, second_pos), tone=tone)

    def _draw(self, count: int) -> list[Key]:
        keys = list(self._names)
        weights = [
            sum(self._names[key].values()) * EMPHASIS[key[0]] * (1.5 if key in self._tones else 1) for key in keys
        ]
        return self._random.choices(keys, weights, k=count)

    def lessons(self, count: int) -> list[Lesson]:
        """About this many, shuffled. One in sixteen comes from the rated sets and the idioms."""
        lessons = [*map(self._lesson, self._draw(count)), *self._random.choices(self._rated, k=count // 15)]
        self._random.shuffle(lessons)
        return [
            Lesson(as_screened(first), as_screened(second), unlike and as_screened(unlike), opposed, tone)
            for first, second, unlike, opposed, tone in filter(self._is_allowed, lessons)
            if first != second
        ]

    def heaps(self, count: int) -> list[tuple[str, bool]]:
        """Heaps of keywords (True), and what is terse yet no heap: lists of synonyms, and clipped phrases."""
        made = []
        for key, stray in zip(self._draw(count), self._draw(count), strict=True):
            gloss, names = self._gloss(key), list(self._names[key])
            near = [self._name(other) for other in self._linked(key, SIMILAR)[:3]]
            keywords = content_words(self._wordnet.synsets[key].gloss)[:8]
            roll = self._random.random()
            if roll < 0.5:
                keywords += names[: self._random.randrange(3)]
                if roll < 0.15:
                    keywords = [*keywords[:4], *content_words(self._gloss(stray))[:3]]
                if roll < 0.42 or len(keywords) < 6:
                    self._random.shuffle(keywords)
                if len(set(keywords)) >= 4:
                    made.append(((", " if self._chance(0.3) else " ").join(dict.fromkeys(keywords)), True))
            elif len(names + near) >= 3:
                made.append(((", " if self._chance(0.8) else " ").join((names + near)[:5]), False))
            elif roll < 0.75:
                made.append(
                    (f"{self._name(key)}, {gloss}" if self._chance(0.5) else f"{gloss}, {self._name(key)}", False)
                )
            else:
                made.append((re.sub(r"\b(a|an|the|is|that|who) | or \w+", "", gloss), False))
        return [(as_screened(text), heap) for text, heap in made if self._held_out.allows(text)]


def _rated_lessons(data: Path, held_out: HeldOut, chance: random.Random) -> Iterator[Lesson]:
    for idiom, meaning in IDIOMS.items():
        yield Lesson(idiom.replace("*", "your").replace("_", "someone"), meaning)
    senses = [rated for rated in read(data, "sense_pairs") if held_out.allows(rated.word)]
    science = [rated for rated in read(data, "short_answers") if rated.row["split"] == "train"]
    unlike = defaultdict(list)
    for rated in [*senses, *science]:
        if rated.row["label"] in ("none", "contradictory"):
            unlike[rated.reference].append(rated.response)
    science = [rated for rated in science if rated.row["label"] == "correct" and rated.reference in unlike]
    for rated in [*(rated for rated in senses if rated.rating >= 2), *chance.sample(science, min(400, len(science)))]:
        other = chance.choice(unlike[rated.reference]) if unlike[rated.reference] else None
        yield Lesson(rated.reference, rated.response, other, opposed=False)
