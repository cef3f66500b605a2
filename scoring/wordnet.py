"""Reads the WordNet 3.0 database files (see `man wndb`). Only the builders of assets need it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .errors import InputError

SOURCE = "WordNet 3.0, Princeton University (WordNet 3.0 licence)"
PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
ANTONYM, HYPERNYM, HYPONYM, SIMILAR, DERIVED = "!", "@", "~", "&", "+"

# The regular inflections, as (ending, what it replaced).
_ENDINGS = {
    "n": [("s", ""), *((f"{end}es", end) for end in ("s", "x", "z", "ch", "sh", "o")), ("men", "man"), ("ies", "y")],
    "v": [("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    "a": [("er", "e"), ("er", ""), ("est", "e"), ("est", "")],
    "r": [],
}

Key = tuple[str, int]  # part of speech and offset


class Pointer(NamedTuple):
    symbol: str
    key: Key


class Synset(NamedTuple):
    pos: str
    lemmas: tuple[str, ...]  # as spelled, capitals kept, with spaces between words
    gloss: str  # the definition alone
    examples: tuple[str, ...]
    pointers: tuple[Pointer, ...]


class WordNet:
    def __init__(self, folder: Path) -> None:
        if not (folder / "data.noun").is_file():
            raise InputError(f"{folder} has no data.noun. Give WordNet's `dict` folder, such as /usr/share/wordnet.")
        self.synsets: dict[Key, Synset] = {}
        # By lower-case lemma: its synsets, the commonest first within each part of speech.
        self.senses: dict[str, list[Key]] = {}
        # By part of speech and irregular form: its lemmas.
        self.exceptions: dict[tuple[str, str], list[str]] = {}
        # By lemma, part of speech and sense number (from 1): how often WordNet's tagged texts use it.
        self.tagged: dict[tuple[str, str, int], int] = {}
        for pos, name in PARTS_OF_SPEECH.items():
            for line in _lines(folder / f"data.{name}"):
                self.synsets[pos, int(line[:8])] = _synset(pos, line)
            for fields in map(str.split, _lines(folder / f"index.{name}")):
                keys = [(pos, int(offset)) for offset in fields[-int(fields[2]) :]]
                self.senses.setdefault(_spaced(fields[0]), []).extend(keys)
            for form, *lemmas in (map(_spaced, line.split()) for line in _lines(folder / f"{name}.exc")):
                self.exceptions.setdefault((pos, form), []).extend(lemmas)
        for key, number, count in map(str.split, _lines(folder / "cntlist.rev")):
            lemma, kind = key.split("%")
            self.tagged[_spaced(lemma), "nvara"[int(kind[0]) - 1], int(number)] = int(count)

    def synsets_of(self, lemma: str, pos: str | None = None) -> list[Synset]:
        return [self.synsets[key] for key in self.senses.get(lemma, ()) if pos in (None, key[0])]

    def related(self, synset: Synset, symbol: str) -> list[Synset]:
        return [self.synsets[pointer.key] for pointer in synset.pointers if pointer.symbol == symbol]

    def lemmas_of(self, form: str, pos: str) -> list[str]:
        """The lemmas that a form may be an inflection of, the likeliest first."""
        regular = [form.removesuffix(ending) + base for ending, base in _ENDINGS[pos] if form.endswith(ending)]
        found = dict.fromkeys(self.exceptions.get((pos, form), regular))
        return [lemma for lemma in found if lemma != form and self.synsets_of(lemma, pos)]


def _lines(path: Path) -> Iterator[str]:
    """Skips the licence at the top of a file, whose lines are indented."""
    return (line for line in path.read_text(encoding="latin-1").splitlines() if not line.startswith(" "))


def _spaced(lemma: str) -> str:
    """Also drops an adjective's mark of position, as in `galore(ip)`."""
    return lemma.partition("(")[0].replace("_", " ")


def _synset(pos: str, line: str) -> Synset:
    head, _, gloss = line.partition(" | ")
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    pointers = tuple(
        Pointer(fields[i], (fields[i + 2], int(fields[i + 1])))
        for i in range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    )
    definition = re.split(r'[;:]\s*"', gloss, maxsplit=1)[0]
    examples = tuple(re.findall(r'"([^"]+)"', gloss[len(definition) :]))
    return Synset(pos, tuple(map(_spaced, fields[4:end:2])), definition.strip(" ;"), examples, pointers)
