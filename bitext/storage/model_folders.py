"""Model folders: `manifest.json` beside NumPy arrays."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn
from zlib import crc32

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.storage.locks import partial_path, remove
from bitext.storage.manifests import (
    MANIFEST,
    is_unedited,
    listed_files,
    manifest_text,
    read_manifest,
)
from bitext.storage.model_checks import Arrays, require
from bitext.storage.swapping import (
    claiming_destination,
    note_mapped,
    swap_into_place,
)
from bitext.text.lines import PathLike

_CHECKED_AT_A_TIME = 1 << 24  # Each piece must win back Python's lock from a busy thread.
_FIRST_RELEASE_FEATURES = {
    "aligner": "9b91884a",
    "aligner-knowledge": "9b91884a",
    "analyzer": "a3d3f538",
    "segmenter": "9c0934d4",
}
"""The feature signature of each kind of model in the release that did not yet save them."""


class _MissingEntry(UserError, KeyError):
    __str__ = UserError.__str__


class _Entries(dict[str, Any]):
    """A model's settings or arrays. Asking for one that it lacks reports the model as damaged."""

    def __init__(self, path: PathLike, entries: Mapping[str, Any]) -> None:
        super().__init__(entries)
        self._path = path

    def __missing__(self, name: str) -> NoReturn:
        raise _MissingEntry(f"{self._path} is damaged: {MANIFEST} has no '{name}'")


@dataclass(frozen=True)
class ModelFolder:
    """What a folder holds. `parts` names the model folders inside it."""

    settings: dict[str, Any]
    inputs: dict[str, str]
    arrays: Arrays
    parts: Sequence[str]
    has_checksum: bool
    """If not, the first release saved it, and its settings may have been edited unnoticed."""


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    """Strings as one array. Each ends with a byte that UTF-8 never uses, so any string survives."""
    packed = b"".join(string.encode("utf-8", "surrogatepass") + b"\xff" for string in strings)
    return np.frombuffer(packed, np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> list[str]:
    """The strings that `pack_strings` was given."""
    require(packed.dtype == np.uint8 and packed.ndim == 1, "a list of words holds other data")
    text = packed.tobytes()
    if b"\n" not in text:  # Decoding all at once is several times faster.
        return text.replace(b"\xff", b"\n").decode("utf-8", "surrogatepass").split("\n")[:-1]
    return [part.decode("utf-8", "surrogatepass") for part in text.split(b"\xff")[:-1]]


def save_folder(
    path: PathLike,
    kind: str,
    version: int,
    settings: Mapping[str, Any],
    arrays: Arrays,
    inputs: Mapping[str, str],
    overwrite: bool = False,
    parts: Mapping[str, PathLike] | None = None,
    features: str | None = None,
) -> None:
    """Write a model under a temporary name, and rename it when it is whole.

    Args:
        path: The folder to make.
        kind, version: What `load_folder` must be asked for.
        settings: Anything that JSON can hold.
        arrays: Each is saved as `NAME.npy`.
        inputs: Digests of what the model was trained on.
        overwrite: Whether to replace a model that is already there.
        parts: Other folders that this one needs. They are copied into it under these names.
        features: The `feature_signature` of the code that gives the weights their meaning.
    """
    with growing_folder(path, kind, version, settings, overwrite, parts, features) as folder:
        folder.append(arrays)
        folder.inputs.update(inputs)


class GrowingFolder:
    """A model being saved, whose arrays need never be whole in memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._saved: dict[str, tuple[np.dtype[Any], tuple[int, ...], int]] = {}
        self.inputs: dict[str, str] = {}
        self.parts: list[str] = []
        self.files: list[str] = []
        """What the model writes besides its arrays and parts, as paths from its folder."""

    def append(self, arrays: Arrays) -> None:
        """Add rows to the end of each named array."""
        for name, array in arrays.items():
            dtype, shape, checksum = self._saved.get(name, (array.dtype, (), 0))
            rows = np.ascontiguousarray(array, dtype)
            with (self._folder / f"{name}.npy").open("r+b" if shape else "wb") as file:
                shape = (shape[0] + len(rows), *shape[1:]) if shape else array.shape
                # NumPy pads the header so that the first dimension can grow in place.
                header = npy.header_data_from_array_1_0(rows) | {"shape": shape}
                npy.write_array_header_1_0(file, header)
                file.seek(0, os.SEEK_END)
                file.write(rows.data)
            self._saved[name] = dtype, shape, crc32(rows.data, checksum)

    def copy_part(self, name: str, part: Path) -> None:
        """Copy in what another model wrote, or all the files of a folder that is no model."""
        if (part / MANIFEST).exists():
            files = list(listed_files(part))
        else:
            found = (path for path in part.rglob("*") if "__pycache__" not in path.parts)
            files = [path.relative_to(part).as_posix() for path in found if path.is_file()]
            self.files += [f"{name}/{file}" for file in files]
        for file in files:
            (self._folder / name / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(part / file, self._folder / name / file)
        self.parts.append(name)

    def descriptions(self) -> dict[str, str]:
        """The type, shape and checksum of each array."""
        return {name: _describe(*saved) for name, saved in self._saved.items()}


@contextmanager
def growing_folder(
    path: PathLike,
    kind: str,
    version: int,
    settings: Mapping[str, Any],
    overwrite: bool = False,
    parts: Mapping[str, PathLike] | None = None,
    features: str | None = None,
) -> Iterator[GrowingFolder]:
    """As `save_folder`, for a model that is made piece by piece."""
    from importlib.metadata import version as package_version

    with claiming_destination(path, overwrite):
        partial = partial_path(Path(path).resolve())
        try:
            partial.mkdir()
            yield (growing := GrowingFolder(partial))
            for name, part in (parts or {}).items():
                growing.copy_part(name, Path(part))
            manifest = {
                "kind": kind,
                "format_version": version,
                "package_version": package_version("smt-suite"),
                "features": features,
                "settings": dict(settings),
                "inputs": growing.inputs,
                "arrays": growing.descriptions(),
                "parts": sorted(growing.parts),
                "files": sorted(growing.files),
            }
            (partial / MANIFEST).write_text(manifest_text(manifest), "utf-8", newline="\n")
            swap_into_place(partial, path, overwrite)
        except OSError as error:
            raise UserError(f"cannot save to {path}: {error.strerror or error}") from error
        finally:
            remove(partial)


def load_folder(
    path: PathLike, kind: str, version: int, features: str | None = None, mapped: bool = False
) -> ModelFolder:
    """Open a model, and check that it is as it was saved.

    Args:
        path: The model's folder.
        kind, version, features: As `save_folder` was given them. Any other model is refused.
        mapped: Map the arrays copy-on-write, for a model that may not fit in memory. Otherwise they
            are read, which leaves no file open.
    """
    folder = Path(path)
    manifest = read_manifest(folder)
    if manifest["kind"] != kind:
        raise UserError(f"{path} holds a model of kind '{manifest['kind']}', not '{kind}'")
    if manifest["format_version"] != version:
        raise UserError(
            f"{path} has format version {manifest['format_version']}, but this smt-suite reads "
            f"version {version}. Upgrade smt-suite"
        )
    if not is_unedited(manifest):
        raise UserError(f"{path} is damaged: {MANIFEST} is not as it was saved")
    if features and features != (manifest.get("features") or _FIRST_RELEASE_FEATURES.get(kind)):
        raise UserError(
            f"{path} was trained on other features than this smt-suite computes. Train it again, "
            "or use the smt-suite that saved it"
        )
    arrays = {}
    for name, description in manifest["arrays"].items():
        file = folder / f"{name}.npy"
        try:
            loaded = np.load(file, mmap_mode="c" if mapped else None)
            array = arrays[name] = np.asarray(loaded)
        except Exception as error:  # NumPy parses a header as Python, which can fail in many ways.
            raise UserError(f"{path} is damaged: cannot read {file.name}") from error
        if mapped:
            note_mapped(loaded.base, file)
        checksum = _checksum_of_file(file, array) if mapped else crc32(array.ravel().data)
        if _describe(array.dtype, array.shape, checksum) != description or np.isfortran(array):
            raise UserError(f"{path} is damaged: {file.name} is not as it was saved")
    settings = _Entries(path, manifest["settings"])
    inputs, parts = manifest["inputs"], manifest["parts"]
    return ModelFolder(settings, inputs, _Entries(path, arrays), parts, "checksum" in manifest)


def _describe(dtype: np.dtype[Any], shape: tuple[int, ...], checksum: int) -> str:
    return f"{dtype} {list(shape)} crc32 {checksum:08x}"


def _checksum_of_file(path: Path, array: NDArray[Any]) -> int:
    """Reading the mapped array instead would keep all of it resident."""
    checksum = 0
    with path.open("rb", buffering=0) as file:
        file.seek(-array.nbytes, os.SEEK_END)
        while piece := file.read(_CHECKED_AT_A_TIME):
            checksum = crc32(piece, checksum)
    return checksum
