"""Histograms of an item's counted scores, kept up as scores are written, so that reading one never scans them.

A measure is a summary's score, `value` for the score of each valid response, `position` for that by its place in the
run, or `flag`. Each is tallied for everyone, and a summary's also under each of the run's other values (`meta`).
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from math import floor, isclose, sqrt
from typing import Any

import sqlalchemy as sa

from ..scoring.columns import FLAGS
from .schema import SORTABLE, tallies
from .sql import upsert

# Bins to one unit of each measure.
BINS = dict.fromkeys([*SORTABLE, "value"], 10) | {"fluency": 1, "flexibility": 2, "elaboration": 2}
# A condition has a short name, a few short values, and comes among the first of a submission's values.
CONDITION_CHARACTERS = 60
CONDITION_VALUES = 12
CONDITIONS = 20

_FLAGS = (None, *FLAGS)
_KEY = ("version_id", "field", "value", "measure", "occasion", "bin")
_SUMS = ("count", "total", "squares")
_DROP_EMPTY = tallies.delete().where(*(tallies.c[name] == sa.bindparam(name) for name in _KEY), tallies.c["count"] == 0)


@cache
def _add(dialect: str) -> sa.Insert:
    insert = upsert(dialect, tallies)
    sums = {name: tallies.c[name] + insert.excluded[name] for name in _SUMS}
    return insert.on_conflict_do_update(index_elements=_KEY, set_=sums)


def _bin(measure: str, score: float) -> int:
    return floor(score * BINS[measure] + 1e-9)


class Changes:
    def __init__(self) -> None:
        self._sums: dict[tuple[Any, ...], list[float]] = {}

    def add(self, summary: Mapping[str, Any], scores: Iterable[Mapping[str, Any]], sign: int) -> None:
        """Count one run in (+1) or out (-1), from its rows in `summaries` and `scores`."""
        if not summary["counted"]:
            return
        short = (
            (name, value)
            for name, value in summary["meta"].items()
            if name and value and max(len(name), len(value)) <= CONDITION_CHARACTERS
        )
        groups = [("", ""), *islice(short, CONDITIONS)]
        values = [(measure, summary[measure]) for measure in SORTABLE if summary[measure] is not None]
        entries = []
        for score in scores:
            entries.append(("", "", "flag", _FLAGS.index(score["flag"]), 0.0))
            if score["flag"] is None and score["value"] is not None:
                entries.append(("", "", "value", _bin("value", score["value"]), score["value"]))
                entries.append(("", "", "position", score["position"], score["value"]))
        entries += [(*group, m, _bin(m, x), x) for m, x in values for group in groups]
        for name, value, measure, bin, x in entries:
            key = (summary["version_id"], name, value, measure, summary["occasion"], bin)
            sums = self._sums.get(key) or self._sums.setdefault(key, [0, 0.0, 0.0])
            sums[0] += sign
            sums[1] += sign * x
            sums[2] += sign * x * x

    def apply(self, conn: sa.Connection) -> None:
        names = (*_KEY, *_SUMS)
        rows: list[dict[str, Any]] = [dict(zip(names, (*k, *s), strict=True)) for k, s in self._sums.items() if any(s)]
        if rows:
            conn.execute(_add(conn.dialect.name), rows)
        # An empty row would keep an erased participant's values.
        if lowered := [row for row in rows if row["count"] < 0]:
            conn.execute(_DROP_EMPTY, lowered)


@dataclass
class Histogram:
    """`bins` has the counts by each bin's lower edge. The mean and the standard deviation are exact."""

    width: float
    bins: dict[float, int] = field(default_factory=dict)
    n: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, edge: float, count: int, total: float, squares: float) -> None:
        self.bins[edge] = self.bins.get(edge, 0) + count
        self.n, self.total, self.squares = self.n + count, self.total + total, self.squares + squares

    @property
    def mean(self) -> float:
        return self.total / self.n

    @property
    def sd(self) -> float | None:
        return sqrt(max(self.squares - self.total * self.mean, 0) / (self.n - 1)) if self.n > 1 else None

    def rank(self, value: float) -> float:
        """The share below a value, taking bins as evenly filled. Counts and zeros tie, and half of a tie is below."""
        value += self.width / 2 * any(isclose(value, edge) for edge in self.bins)
        return sum(n * min(max((value - edge) / self.width, 0), 1) for edge, n in self.bins.items()) / self.n


def _read(conn: sa.Connection, version_id: int, measure: str, name: str = "") -> Iterable[sa.Row]:
    query = sa.select(*tallies.c["value", "occasion", "bin", "count", "total", "squares"])
    return conn.execute(query.filter_by(version_id=version_id, field=name, measure=measure).order_by(tallies.c.bin))


def distribution(
    conn: sa.Connection, version_id: int, measure: str, by: str | None = None, only: str | None = None
) -> dict[str, Histogram]:
    """One histogram under "", or one for each occasion, or for each value of the condition that `by` names.

    `only` keeps to one occasion.
    """
    found: dict[str, Histogram] = {}
    for value, occasion, bin, *sums in _read(conn, version_id, measure, "" if by in (None, "occasion") else by):
        if only in (None, occasion):
            group = occasion if by == "occasion" else value
            found.setdefault(group, Histogram(1 / BINS[measure])).add(bin / BINS[measure], *sums)
    return dict(sorted(found.items()))


def by_position(conn: sa.Connection, version_id: int) -> dict[int, tuple[int, float, float | None]]:
    """The number, mean and standard deviation of the valid responses at each position or trial."""
    found: dict[int, Histogram] = {}
    for _, _, position, *sums in _read(conn, version_id, "position"):
        found.setdefault(position, Histogram(1)).add(position, *sums)
    return {position: (at.n, at.mean, at.sd) for position, at in found.items()}


def flags(conn: sa.Connection, version_id: int) -> dict[str | None, int]:
    found: dict[str | None, int] = {}
    for _, _, bin, count, _, _ in _read(conn, version_id, "flag"):
        found[_FLAGS[bin]] = found.get(_FLAGS[bin], 0) + count
    return found


def _distinct(conn: sa.Connection, column: str, **where: Any) -> Iterator[str]:
    """Hops along the primary key from one value to the next, since DISTINCT would read every row."""
    query, last = sa.select(tallies.c[column]).filter_by(**where).order_by(tallies.c[column]).limit(1), ""
    while last := conn.scalar(query.where(tallies.c[column] > last)):
        yield last


def conditions(conn: sa.Connection, version_id: int) -> list[str]:
    """The names of the other values that sort participants into a few groups."""

    def values(name: str) -> int:
        return len([*islice(_distinct(conn, "value", version_id=version_id, field=name), CONDITION_VALUES + 1)])

    names = islice(_distinct(conn, "field", version_id=version_id), CONDITIONS)
    return [name for name in names if 1 < values(name) <= CONDITION_VALUES]
