"""The space and the models behind a Scorer, each loaded when first needed."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from .. import assets
from .digest import digest

if TYPE_CHECKING:
    from .definitions import DefinitionModel
    from .originality import OriginalityModel
    from .similarity import Comparison

# Raise this with any change to the code that moves a score, so that studies get a new revision.
METHOD = 2

T = TypeVar("T")


def _once(make: Callable[[], T]) -> Callable[[], T]:
    """`cache` alone would let two threads each load a model."""
    lock, cached = threading.Lock(), cache(make)

    def get() -> T:
        with lock:
            return cached()

    return get


class Instruments:
    def __init__(self, space: Path | None, models: Path | None, threads: int) -> None:
        from .spaces import Space

        self.space = Space.open(space)
        self._models, self._threads = models, threads
        self.originality = _once(self._originality)
        self.definitions = _once(self._definitions)
        self.comparison = lru_cache(maxsize=64)(self._comparison)
        self.version = cache(self._version)

    def _version(self, *, is_definition: bool) -> str:
        """Names the code, the space and the models behind one kind of score."""
        model = "definition" if is_definition else "originality"
        # The models read the shipped space, whichever the papers' measures use.
        names = ("lexicon", "tokenizer", "space/", model, *([] if is_definition else ["common_words"]))
        hashes = {name: entry["sha256"] for name, entry in assets.manifest().items() if name.startswith(names)}
        if self._models:
            hashes |= {path.name: assets.sha256(path) for path in self._models.glob(f"{model}*") if path.is_file()}
        return digest(METHOD, self.space.fingerprint, hashes)

    def _originality(self) -> OriginalityModel:
        from .originality import OriginalityModel

        return OriginalityModel(threads=self._threads, folder=self._models)

    def _definitions(self) -> DefinitionModel:
        from .definitions import DefinitionModel

        return DefinitionModel(self.space, threads=self._threads, folder=self._models)

    def _comparison(self, point: tuple[str, ...]) -> Comparison:
        from .similarity import Comparison

        return Comparison(self.space, point)
