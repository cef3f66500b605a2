"""Pads and mistypes answers, and makes up strings of random words, so that the student rewards none of these."""

import re
import string
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...transformer import tokenizer
from .lessons import interleaved

PADDED, MISTYPED, SALADS = 0.07, 0.03, 0.02
# On the common scale. An odd word or more words raise a score by themselves, and an equal target would not undo that.
PENALTY = 0.15
# Random words are put with the dullest real ideas. Two of them may make an idea by chance.
SALAD, PAIR = -1.1, -0.5

# A padding takes one choice from each of one or both lists.
BEFORE = (
    "well|hmm|okay so|um|i guess|i suppose|maybe|perhaps|probably|personally|obviously|basically|actually|in my opinion"
    "|off the top of my head|if you ask me|this may sound silly but|i am not sure but|believe it or not|lastly|also",
    "you could use it as|i think|one idea is|i would say|it might be good for|another thing is|something like|how about"
    "|my answer is|it can also be used for|a really creative and unusual idea would be|people could probably just"
    "|my next thought is|what i came up with is|one more possibility would be|i would go with|the best one i have is"
    "|an interesting option is|i just thought of|here is a good one|i once heard someone say|we might consider",
)
AFTER = (
    "if you want to|if you really needed to|when you have nothing else|for example|or something|and stuff like that"
    "|in some situations|depending on what you need|from time to time|or anything along those lines|and so on",
    "which would be very useful|and that would be very creative and original|that is my idea|i guess|lol|trust me"
    "|it does the job nicely|which is pretty clever|and it is really easy to do|i have seen this done before"
    "|nobody else would think of that|that could be fun|which might come in handy|believe it or not|i hope that counts",
)


def mistyped(text: str, random: np.random.Generator) -> str:
    """One letter dropped, doubled, changed or swapped with the next, in a word of four letters or more."""
    places = [place for word in re.finditer(r"[A-Za-z]{4,}", text) for place in range(word.start(), word.end() - 1)]
    if not places:
        return text
    at = places[random.integers(len(places))]
    first, second = text[at : at + 2]
    other = string.ascii_lowercase[random.integers(26)]
    return text[:at] + (second, first * 2 + second, other + second, second + first)[random.integers(4)] + text[at + 2 :]


def spoilt(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The rows, some of them padded or mistyped, with strings of random words among them."""
    random = np.random.default_rng(seed)
    everyday = " ".join(rows["text"]).split()
    vocabulary = sorted(word for word in tokenizer().get_vocab() if word.isalpha() and word.isascii())
    sources = (vocabulary, sorted(set(everyday)), [word for word in everyday if len(word) > 3])

    def pick(options: Sequence[str]) -> str:
        return options[int(random.integers(len(options)))]

    def padding(lists: Sequence[str]) -> str:
        return " ".join(pick(options.split("|")) for options in (lists, lists[:1], lists[1:])[random.integers(3)])

    def changed(text: str, lot: float) -> str:
        if lot < PADDED:
            return pick([f"{padding(BEFORE)} {text}", f"{text} {padding(AFTER)}"])
        return mistyped(text, random) if lot < PADDED + MISTYPED else text

    texts = list(map(changed, rows["text"], random.random(len(rows))))
    rows = rows.assign(text=texts, target=rows["target"] - PENALTY * (rows["text"] != texts))
    salads = rows.sample(frac=SALADS, random_state=seed)
    sizes = random.integers(2, 9, len(salads))
    # Two of the commonest words are too often a real idea.
    drawn = [(sources[random.integers(2 if size == 2 else 3)], size) for size in sizes]
    texts = [" ".join(pick(source) for _ in range(size)) for source, size in drawn]
    return interleaved(rows, salads.assign(text=texts, target=np.where(sizes == 2, PAIR, SALAD), human=False))
