"""A space on disk: a folder of HDF5 files whose data sets are contiguous, so that processes share one map of each."""

import hashlib
import mmap
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ..digest import digest
from ..errors import InputError

FORMAT = "scorehook-space-1"
PARTS = {
    "words": ("forms", "form_terms", "term_forms", "idf"),
    "pmi": ("postings", "paragraphs", "frequency", "smoothing"),
    "lsa": ("vectors", "scales"),
    "graph": ("starts", "sources", "weights", "totals"),
}
_CHECKED_AT_ONCE = 1 << 22
_REMEDY = "Copy the space again, or build it with `scorehook space build`."


class SpaceFiles:
    """Opening reads only where each array lies. An array's checksum is tested when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self._arrays: dict[str, np.ndarray] = {}
        self._unchecked: dict[str, tuple[Path, int]] = {}
        fingerprints = {self._map(folder / f"{part}.h5", names) for part, names in PARTS.items()}
        if len(fingerprints) > 1:
            raise InputError(f"The files in {folder} belong to different spaces. {_REMEDY}")
        self.fingerprint = fingerprints.pop()

    def __getitem__(self, name: str) -> np.ndarray:
        if unchecked := self._unchecked.get(name):
            path, checksum = unchecked
            if _crc32(self._arrays[name]) != checksum:
                raise InputError(f"{path} is damaged: `{name}` fails its checksum. {_REMEDY}")
            self._unchecked.pop(name, None)
        return self._arrays[name]

    def _map(self, path: Path, names: tuple[str, ...]) -> str:
        if not path.is_file():
            raise InputError(f"{path.parent} is not a folder with a space: it has no {path.name}. {_REMEDY}")
        # Both readers use one handle, so that a file replaced meanwhile cannot give the offsets of another.
        with path.open("rb") as handle:
            try:
                with h5py.File(handle) as file:
                    if not np.array_equal(file.attrs.get("format", b""), FORMAT.encode()):
                        raise ValueError(f"its format is not {FORMAT}")
                    content = mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ)
                    for name in names:
                        data: Any = file[name]
                        array = np.frombuffer(content, data.dtype, data.size, data.id.get_offset() or 0)
                        self._arrays[name] = array.reshape(data.shape)
                        self._unchecked[name] = (path, data.attrs["crc32"])
                    return np.bytes_(file.attrs["fingerprint"]).decode()
            except (OSError, KeyError, ValueError, RuntimeError) as error:
                raise InputError(f"{path} is damaged or is not part of a space ({error}). {_REMEDY}") from None


def release(array: np.ndarray) -> None:
    """After a pass over a mapped array, hand its pages back to the system's cache, where the next pass finds them."""
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    # Windows has no such call, and trims a process's mapped pages by itself.
    if advise := getattr(getattr(owner, "obj", None), "madvise", None):
        advise(mmap.MADV_DONTNEED)


def _crc32(array: np.ndarray) -> int:
    content, checksum = array.reshape(-1).view(np.uint8), 0
    for start in range(0, len(content), _CHECKED_AT_ONCE):
        checksum = zlib.crc32(content[start : start + _CHECKED_AT_ONCE].data, checksum)
        release(array)
    return checksum


def write_space(folder: Path, arrays: Mapping[str, np.ndarray]) -> list[Path]:
    """Write each file beside its place and rename it: a process that has the old one mapped would die of a rewrite."""
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    fingerprint = digest(FORMAT, {name: hashlib.sha256(array.data).hexdigest() for name, array in arrays.items()})
    for part, names in PARTS.items():
        # The 1.10 file format has checksums on its own headers.
        with h5py.File(folder / f"{part}.new", "w", libver=("v110", "v110"), alignment_interval=64) as file:
            file.attrs.update(format=np.bytes_(FORMAT), fingerprint=np.bytes_(fingerprint))
            for name in names:
                file.create_dataset(name, data=arrays[name]).attrs["crc32"] = zlib.crc32(arrays[name].data)
    return [(folder / f"{part}.new").replace(folder / f"{part}.h5") for part in PARTS]
