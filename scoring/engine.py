"""Scores runs of responses. Every interface ends up here, which is why they agree."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from .batch import Overruled, Runs
from .columns import Row
from .definition_batch import DefinitionBatch
from .digest import digest
from .errors import InputError
from .idea_batch import IdeaBatch, TooFewError
from .instruments import Instruments
from .norms import Norms
from .study import Item

# Responses scored together, which bounds memory. A larger sample's norms come from this many, drawn by their hash.
BATCH = 50_000


class Engine:
    def __init__(
        self, space: str | Path | None = None, *, threads: int | None = None, models: str | Path | None = None
    ) -> None:
        """`space` and `models` are folders to use in place of the shipped ones. `threads` defaults to every core."""
        self._models, self._threads = Path(models) if models else None, threads or os.cpu_count() or 1
        self.instruments = Instruments(Path(space) if space else None, self._models, self._threads)

    def fingerprint(self, item: Item) -> str:
        """The `scorer` column: equal fingerprints give equal scores."""
        return digest(self.instruments.version(is_definition=item.is_definition), item.digest)

    def check(self, item: Item) -> None:
        """Refuse norms or a calibration that other models made: their vectors would mean something else here."""
        for name in self.outdated(item):
            raise InputError(
                f"`{name}` of `{item.subject}` was made for another kind of task, another space or another version "
                "of Scorehook: make it again, or use the version that made it"
            )

    def batch(self, item: Item, runs: Runs, overruled: Overruled | None = None) -> IdeaBatch | DefinitionBatch:
        return (DefinitionBatch if item.is_definition else IdeaBatch)(self.instruments, item, runs, overruled)

    def score_runs(self, item: Item, runs: Runs, overruled: Overruled | None = None) -> list[list[Row]]:
        """A row for each response. It depends on that response and on those before it in its run, and nothing else.

        Outdated norms or calibration leave their columns empty, so that a live study goes on after an upgrade.
        """
        return self.batch(item, runs, overruled).rows(self.usable(item), self.fingerprint(item))

    def norms(
        self, item: Item, runs: Runs, participants: Sequence[str] | None, overruled: Overruled | None = None
    ) -> Norms:
        """The norms of a sample, whatever its order. `participants` has an id for each run, or is None."""
        drawn = next(_batches(runs), [])
        forced = overruled and [overruled[run] for run in drawn]
        batch = IdeaBatch(self.instruments, item, [runs[run] for run in drawn], forced)
        return batch.norms(participants and [participants[run] for run in drawn])

    def score_sample(
        self, item: Item, runs: Runs, participants: Sequence[str] | None
    ) -> Iterator[tuple[int, list[Row]]]:
        """Each run's index and rows, in no set order. The sample is its own norms, if large enough and given none."""
        self.check(item)
        for number, drawn in enumerate(_batches(runs)):
            batch = self.batch(item, [runs[run] for run in drawn])
            if number == 0 and isinstance(batch, IdeaBatch) and not item.norms:
                with suppress(TooFewError):
                    norms = batch.norms(participants and [participants[run] for run in drawn])
                    item = item.model_copy(update={"norms": norms})
            yield from zip(drawn, batch.rows(item, self.fingerprint(item)), strict=True)

    def outdated(self, item: Item) -> list[str]:
        version = self.instruments.version(is_definition=item.is_definition)
        fitted = {"norms": item.norms, "calibration": item.calibration}
        return [name for name, value in fitted.items() if value and value.model != version]

    def usable(self, item: Item) -> Item:
        """The item without what is `outdated`."""
        return item.model_copy(update=dict.fromkeys(outdated)) if (outdated := self.outdated(item)) else item


def _batches(runs: Runs) -> Iterator[list[int]]:
    """The runs' indices in batches, shuffled by what the runs say, so that the order of a file changes nothing."""
    seen: dict[str, int] = {}

    def lot(run: int) -> str:
        # Equal runs draw different lots, or a common answer would be all in the sample or all out of it.
        content = digest(runs[run])
        seen[content] = seen.get(content, 0) + 1
        return digest(content, seen[content])

    batch, size = [], 0
    for run in sorted(range(len(runs)), key=lot):
        batch.append(run)
        size += len(runs[run])
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
