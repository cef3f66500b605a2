"""Packs short texts side by side into lines of one length, since on a CPU padding costs as much as text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..transformer import MAX_TOKENS, Tokens

# A text goes into the first of the last few lines that has room, so texts keep roughly their order.
OPEN_LINES = 12


class Batch(NamedTuple):
    """`rows` are the numbers of its texts. A token's owner is its text's place in `rows`, or -1 for padding."""

    rows: list[int]
    ids: np.ndarray
    positions: np.ndarray
    owners: np.ndarray


def packed(texts: Sequence[Tokens], height: int | None = None) -> list[Batch]:
    """Batches of so many lines, or else one batch of them all."""
    lines: list[list[int]] = []
    room: list[int] = []
    for row, tokens in enumerate(texts):
        recent = range(max(len(lines) - OPEN_LINES, 0), len(lines))
        line = next((line for line in recent if room[line] >= len(tokens)), len(lines))
        if line == len(lines):
            lines.append([])
            room.append(MAX_TOKENS)
        lines[line].append(row)
        room[line] -= len(tokens)
    height = height or len(lines)
    return [_batch(texts, lines[at : at + height], height) for at in range(0, len(lines), height)]


def _batch(texts: Sequence[Tokens], lines: list[list[int]], height: int) -> Batch:
    ids, positions, owners = np.zeros((3, height, MAX_TOKENS), np.int32)
    owners -= 1
    rows: list[int] = []
    for number, line in enumerate(lines):
        end = 0
        for row in line:
            start, end = end, end + len(texts[row])
            ids[number, start:end] = texts[row]
            positions[number, start:end] = range(end - start)
            owners[number, start:end] = len(rows)
            rows.append(row)
    return Batch(rows, ids, positions, owners)
