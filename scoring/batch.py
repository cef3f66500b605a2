"""Many participants' responses to one item, screened, with each distinct text scored once."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from . import limits
from .instruments import Instruments
from .screening import screen
from .study import Item
from .summary import rounded

# A run is all of one participant's responses to an item on one occasion, in order.
Runs = Sequence[Sequence[str]]
# For each run, the flags that a researcher has put in place of the scorer's, by index. None is "valid".
Overruled = Sequence[Mapping[int, str | None]]


class Batch:
    """`texts` are the distinct clean texts to score. For each response, `flags` has its flag and `places` its index
    in `texts`, or None where the flag leaves it unscored. Both are nested like the runs."""

    def __init__(self, instruments: Instruments, item: Item, runs: Runs, overruled: Overruled | None) -> None:
        self.instruments, self.item, self.runs = instruments, item, runs
        self.overruled = overruled or [{}] * len(runs)
        typed = list(dict.fromkeys(response for run in runs for response in run))
        read = screen(typed, task=item.task, subject=item.subject, reference="; ".join(item.reference))
        readings = dict(zip(typed, read, strict=True))
        places: dict[str, int] = {}
        self.flags: list[list[str | None]] = []
        self.places: list[list[int | None]] = []
        for run, forced in zip(runs, self.overruled, strict=True):
            flags = [
                forced.get(index, readings[response].flag if index < limits.IDEAS else "too_long")
                for index, response in enumerate(run)
            ]
            self.flags.append(flags)
            self.places.append(
                [
                    places.setdefault(readings[response].clean, len(places)) if flag in (None, "duplicate") else None
                    for response, flag in zip(run, flags, strict=True)
                ]
            )
        self.texts = list(places)


def by_row(columns: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Columns of equal length as rows of plain, rounded values, with None for NaN."""
    lists = (values.tolist() if isinstance(values, np.ndarray) else values for values in columns.values())
    plain = [[(rounded(v) if v == v else None) if isinstance(v, float) else v for v in values] for values in lists]
    return (dict(zip(columns, values, strict=True)) for values in zip(*plain, strict=True))
