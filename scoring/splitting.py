"""Splitting a text box into the ideas that were typed in it.

Lines, numbers, bullets and semicolons always separate ideas. Commas and full stops also occur inside ideas, so they
separate only in a box that has none of those, and only where they make a list (see `lists`).
"""

import re
from itertools import pairwise

from . import limits
from .lists import ETC, FIRST_AND, cut, listed

_GLYPHS = "•◦▪▫■□●○‣⁃∙·➢➤►▶✓✔\uf0b7\uf0a7"  # The last two are Word's bullets, pasted as plain text.
# Not the semicolon of a wink, or the one typed for an apostrophe in "don;t".
_SEPARATOR = re.compile(rf";(?!-?\)|(?:t|s|re|ll)\b)|[；\t{_GLYPHS}]|(?<= )\|(?= )")
_AFTER_NUMBER = r"(?:\.\)|\)|[.:](?!\d)| ?[-–—](?=\s+[^\d\s]))"
_MARKER = re.compile(
    rf"(?:(?:[-–—*>→]|\+(?! sign))++(?!\d)\s*)?(?:[(#]?\d{{1,3}}{_AFTER_NUMBER}|\(?[a-z]\))?\s*", re.IGNORECASE
)
_INLINE_NUMBER = re.compile(rf"(?<![^\s,;])(?:[(#]?(\d{{1,3}}){_AFTER_NUMBER}|#(\d{{1,3}})(?= ))")
_INLINE_LETTER = re.compile(r"(?<![^\s,;])\(?([a-z])(?:\)|\.(?= ))", re.IGNORECASE)
# These are markers only if the lines count on: "2 bricks make a goal" and "#2 pencil" keep their numbers.
_COUNTED = re.compile(r"(?:(?:#|(?:use|idea) #?)?(\d{1,3})[-.:)]?|([a-z])\.|([ivx]{1,4})[.)])(?:\s+|(?<=-))", re.I)
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv")
# A heading names its list, breaks off before it, or has its line to itself. "Trash can: for waste" and
# "Write answers on it: a cheat sheet" are ideas.
_OPENING = re.compile(r"[^:,;.\n]{0,140}[^:,;\s\d] ?:(?: *[\r\n]|(?=\s))")
_HEADING = re.compile(
    r"^(?=.*[\r\n]|.*s ?:|(?:here|there|these|my|some|several|many|other|possible|unusual|creative|an?|the|i|you"
    r"|uses|ideas|answers|examples|consequences|things|ways|list)\b).*"
    r"\b(?:uses|ideas|answers|following|examples|consequences|(?:my|the|this) list|list of|^things"
    r"|(?:many|several|some|few|these|of) (?:things|ways)|(?:things|ways) (?:you|i|that|which))\b"
    r"|\b(?:(?:used?|can|could|would)\b.*\b(?:as|for|to|be)(?: an?)?|(?:you|i|we|one|it) can|could|would) ?:"
    r"|\b(?:used?|idea|answer|list|example|things|can|could|would)\b.*: *[\r\n]",
    re.IGNORECASE,
)
_LAST_ETC = re.compile(rf"[ ,](?:{ETC.pattern})$", re.IGNORECASE)


def split_ideas(text: str) -> list[str]:
    """The ideas in a box, each as typed but for its bullet or number. A blank box has none."""
    if len(text) > limits.ANSWER_CHARACTERS:
        return [text]
    # A heading such as "Uses for a brick:" is no idea, if a list follows it.
    opening = _OPENING.match(text.lstrip())
    if opening and _HEADING.search(opening[0]) and len(ideas := _ideas(text.lstrip()[opening.end() :])) > 1:
        return ideas
    return _ideas(text)


def _ideas(text: str) -> list[str]:
    lines = _uncounted([line.strip() for line in text.splitlines() if line.strip()])
    parts = [piece for line in lines for part in _enumerated(line, len(lines) == 1) for piece in cut(part, _SEPARATOR)]
    parts = [bare for part in parts if (bare := _MARKER.sub("", part, count=1))]
    if len(parts) == 1:
        parts = listed(parts[0])
    if len(parts) < 2:
        return parts
    parts = [_LAST_ETC.sub("", part.rstrip(", ")).rstrip(", ") for part in parts if not ETC.fullmatch(part)]
    return [bare for part in parts if (bare := FIRST_AND.sub("", part).strip())]


def _uncounted(lines: list[str]) -> list[str]:
    """The lines without markers such as "1", "a." or "i)", if every line has the next one."""
    found = [_COUNTED.match(line) for line in lines]
    if len(lines) > 1 and all(match and place in _places(match) for place, match in enumerate(found, 1)):
        return [line[match.end() :] for line, match in zip(lines, found, strict=True) if match]
    return lines


def _places(marker: re.Match[str]) -> list[int]:
    """The places in a list that a marker may stand for: "i" is the first or the ninth."""
    label = next(filter(None, marker.groups())).lower()
    if label.isdigit():
        return [int(label)]
    return [ord(label[0]) - 96, *([_ROMAN.index(label) + 1] if label in _ROMAN else [])]


def _enumerated(line: str, alone: bool) -> list[str]:
    """Cut a line such as "1. doorstop 2. weapon" or "- doorstop - weapon" at each marker.

    Among other lines, a dash after the bullet starts an explanation.
    """
    if line[0] == "*" or (alone and line[0] in "-–"):
        bullet = re.escape(line[0])
        return re.split(rf"\s{bullet}(?=\s)" if line[1:2] == " " else rf"\s{bullet}(?=[^\W\d])", line)
    for pattern in (_INLINE_NUMBER, _INLINE_LETTER):
        if first := pattern.match(line):
            markers = [first]
            for match in pattern.finditer(line, first.end()):
                if _places(match)[0] == _places(markers[-1])[0] + 1:
                    markers.append(match)
            if len(markers) > 1:
                return [line[a.end() : b.start()] for a, b in pairwise(markers)] + [line[markers[-1].end() :]]
    return [line]
