"""The common words of a prompt: Harbison & Haarmann's (2014) second point of comparison."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from .. import assets
from .text import content_words, stem, words

COMMON_WORDS = assets.FOLDER / "common_words.json"


def common_words(prompt: str, texts: Iterable[str]) -> list[str]:
    """The five words that most answers use, without stop words and the prompt's words.

    Words with one stem count together, under their commonest spelling. Ties go by the alphabet.
    """
    prompt_words = content_words(prompt)
    # "Paperclip" and "paper clip" are one prompt.
    excluded = {stem(word) for word in [*prompt_words, "".join(prompt_words)]}
    answers: Counter[str] = Counter()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        found = content_words(text)
        halves = {half for pair in pairwise(found) if stem("".join(pair)) in excluded for half in pair}
        used = {word for word in found if word.isalpha() and word not in halves and stem(word) not in excluded}
        answers.update({stem(word) for word in used})
        for word in used:
            spellings[stem(word)][word] += 1
    return [_commonest(spellings[root], 1)[0] for root in _commonest(answers, 5)]


def _commonest(counts: Counter[str], number: int) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))[:number]


def shipped_common(task: str, prompt: str) -> list[str] | None:
    """The common words of a prompt from the public data sets, whatever its case, spacing and leading article."""
    found = _shipped().get((task, _key(prompt)))
    return list(found) if found else None


def _key(prompt: str) -> str:
    parts = words(prompt)
    return "".join(parts[1:] if parts[:1] in (["a"], ["an"], ["the"]) else parts)


@cache
def _shipped() -> dict[tuple[str, str], list[str]]:
    tasks = json.loads(COMMON_WORDS.read_text(encoding="utf-8"))
    return {(task, _key(prompt)): common for task, prompts in tasks.items() for prompt, common in prompts.items()}
