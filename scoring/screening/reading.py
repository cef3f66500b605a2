"""The screen that every answer passes before it is scored."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from .. import limits
from ..text import words
from . import padding
from .dont_know import is_dont_know, is_shrug
from .gibberish import is_gibberish, is_nonsense, is_stray
from .language import is_foreign
from .spelling import join_compounds, mend
from .subject import subject_of

_PLAIN = re.compile(r"[A-Za-z ',]*[.!?]?")
# What would otherwise be lost with the punctuation, or be read as a word.
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^\s*\(?\d{1,2}[.)]\s+(?=[^\W\d])|</?(?:br|p|b|i|u|div|span|em|strong) ?/?>", " "),
        (r"&#?\w{2,6};", lambda match: html.unescape(match[0])),
        (r"(?<=[a-z ])&(?=[a-z ])|(?<= )\+(?= )", " and "),
        (r"\bw/o\b", "without"),
        (r"\bw/", "with "),
        (r"\bb/c\b", "because"),
        (r"\(ツ\)", "?"),
        (r"(?<=[a-z])[`;](?=(?:t|s|re|ll|ve|m)\b)", "'"),
        (r"(?<![\w.'])[a-z](?:\.[a-z]\b)+", lambda match: match[0].replace(".", "")),
    )
]
_CLAUSE_END = re.compile(r"[,;，\n]|[.!?:](?=\s)")
_NUMERIC = re.compile(
    r"\d|\b(?:number|zero|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|hundred|thousand|million)\b"
)


class Reading(NamedTuple):
    """Why an answer does not count, if it does not, and the text that the models and measures read."""

    flag: str | None
    clean: str


def screen(texts: Sequence[str], *, task: str, subject: str, reference: str = "") -> list[Reading]:
    """`subject` is the prompt, or the word to define."""
    question = _Question(task, subject, reference)
    return [question.read(text) for text in texts]


class _Question:
    def __init__(self, task: str, subject: str, reference: str) -> None:
        self.task, self.name, self.reference = task, subject.lower(), reference.lower()
        self.subject = subject_of(task, subject)
        self.expected = dict.fromkeys(words(f"{subject} {reference}"))
        self.symbols = task == "instances" or bool(_NUMERIC.search(self.reference))

    def read(self, text: str) -> Reading:
        if len(text) > limits.IDEA_CHARACTERS:
            text = text.strip()
        if len(text) > limits.IDEA_CHARACTERS:
            # Nothing is mended, so that a long paste costs no more than a short answer.
            return Reading("too_long", " ".join(words(text[: limits.IDEA_CHARACTERS])))
        if not _PLAIN.fullmatch(text):
            for pattern, replacement in _REWRITES:
                text = pattern.sub(replacement, text)
        # In a definition, commas show where a negation ends and whether it is a heap of keywords.
        clauses = list(filter(None, map(words, _CLAUSE_END.split(text) if self.task == "definition" else [text])))
        if not clauses:
            visible = any(unicodedata.category(character)[0] not in "CZM" for character in text)
            return Reading("dont_know" if is_shrug(text) else "gibberish" if visible else "blank", "")

        typed = [word for clause in clauses for word in clause]
        mended = mend(typed, self.expected)
        changes = {at: word for at, (_, word) in mended.items() if word != typed[at]}
        strays = {at: "" for at in mended if at not in changes and is_stray(typed[at])}
        # Strays count when judging whether the answer is gibberish, and are dropped from one that is not.
        clean, flag = self._trimmed(_spelled(clauses, changes))
        if flag != "dont_know" and changes and self._is_dont_know(self.subject.mask(" ".join(typed))):
            flag = "dont_know"
        if not flag and is_nonsense(typed, mended):
            flag = "gibberish"
        if flag in (None, "gibberish") and is_foreign(text, typed, mended, mashed=bool(flag)):
            return Reading("not_english", " ".join(typed))
        if 0 < len(strays) < len(typed) and not flag:
            clean, flag = self._trimmed(_spelled(clauses, changes | strays))
        return Reading(flag, clean)

    def _trimmed(self, text: str) -> tuple[str, str | None]:
        """A mended text without its padding, and the flag that its words earn."""
        masked = self.subject.mask(text)
        core = padding.core(masked, self.task)
        clean, hidden = text[core], masked[core]
        if self._is_dont_know(masked):
            return clean, "dont_know"
        if self.subject.is_echo(clean, hidden, masked[: core.start]):
            return clean, "echo"
        if is_gibberish(hidden.replace(",", "").split(), self.expected, task=self.task, symbols=self.symbols):
            return clean, "gibberish"
        return padding.with_pronouns(clean, hidden) if self.task == "uses" and "_" in hidden else clean, None

    def _is_dont_know(self, masked: str) -> bool:
        return is_dont_know(masked.replace(",", ""), task=self.task, subject=self.name, reference=self.reference)


def _spelled(clauses: list[list[str]], changes: dict[int, str]) -> str:
    """The clauses as one text, with the changes made to the words at those places."""
    texts, start = [], 0
    for clause in clauses:
        mended = " ".join(changes.get(at, word) for at, word in enumerate(clause, start)).split() if changes else clause
        texts.append(join_compounds(mended))
        start += len(clause)
    return ", ".join(filter(None, texts))
