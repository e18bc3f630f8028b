"""Model folders: `manifest.json` beside arrays that can be memory-mapped."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.output import temporary_beside
from bitext.text import PathLike

MANIFEST = "manifest.json"
Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class ModelFolder:
    """What a folder holds. The arrays are mapped copy-on-write, so kernels see ordinary arrays."""

    settings: dict[str, Any]
    inputs: dict[str, str]
    arrays: Arrays
    parts: Sequence[str]


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    """Strings as one array. Each ends with a byte that UTF-8 never uses, so any string survives."""
    packed = b"".join(string.encode("utf-8", "surrogatepass") + b"\xff" for string in strings)
    return np.frombuffer(packed, np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> list[str]:
    return [part.decode("utf-8", "surrogatepass") for part in packed.tobytes().split(b"\xff")[:-1]]


def hash_lines(lines: Iterable[str]) -> str:
    """SHA-256 of text, for a manifest's record of its inputs."""
    digest = hashlib.sha256()
    for line in lines:
        digest.update(line.encode("utf-8", "surrogatepass") + b"\n")
    return digest.hexdigest()


def check_destination(path: PathLike, overwrite: bool = False, ours: Iterable[str] = ()) -> None:
    """Refuse a place where saving would fail or destroy something. Call it before training.

    `ours` names what else a model of this kind keeps in its folder.
    """
    folder = Path(path)
    if not folder.resolve().parent.is_dir():
        raise UserError(f"cannot save to {path}: the folder above it does not exist")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        own_files = {*ours, *_own_files(folder), *_read_manifest(folder).get("parts", ())}
    except UserError:
        raise UserError(f"{path} exists and is not a model folder. Choose another name") from None
    if not overwrite:
        raise UserError(f"{path} already holds a model. Choose another name, or add --overwrite")
    if others := sorted({file.name for file in folder.iterdir()} - own_files):
        raise UserError(f"{path} also holds {others[0]}, which overwriting would delete")


def save_folder(
    path: PathLike,
    kind: str,
    version: int,
    settings: Mapping[str, Any],
    arrays: Arrays,
    inputs: Mapping[str, str],
    overwrite: bool = False,
    parts: Mapping[str, PathLike] | None = None,
) -> None:
    """Write a model under a temporary name, and rename it when it is whole.

    `parts` are other model folders that this one needs, to be copied into it under these names.
    """
    from importlib.metadata import version as package_version

    check_destination(path, overwrite)
    folder = Path(path).resolve()
    manifest = {
        "kind": kind,
        "format_version": version,
        "package_version": package_version("smt-suite"),
        "settings": dict(settings),
        "inputs": dict(inputs),
        "arrays": {name: _describe(array) for name, array in arrays.items()},
        "parts": sorted(parts or ()),
    }
    partial, replaced = temporary_beside(folder), temporary_beside(folder)
    try:
        partial.mkdir()
        for name, array in arrays.items():
            np.save(partial / f"{name}.npy", array, allow_pickle=False)
        for name, part in (parts or {}).items():
            (partial / name).mkdir()
            for file in _own_files(Path(part)):
                shutil.copyfile(Path(part) / file, partial / name / file)
        text = json.dumps(manifest, indent=1, ensure_ascii=False) + "\n"
        (partial / MANIFEST).write_text(text, "utf-8", newline="\n")
        if folder.exists():
            folder.rename(replaced)
        partial.rename(folder)
    except OSError as error:
        raise UserError(f"cannot save to {path}: {error.strerror or error}") from error
    finally:
        if replaced.exists() and not folder.exists():
            replaced.rename(folder)
        shutil.rmtree(partial, ignore_errors=True)
        shutil.rmtree(replaced, ignore_errors=True)


def load_folder(path: PathLike, kind: str, version: int) -> ModelFolder:
    """Open a model of this kind and format version. Kernels trust arrays, so each is checked."""
    folder = Path(path)
    manifest = _read_manifest(folder)
    if manifest["kind"] != kind:
        raise UserError(f"{path} holds a model of kind '{manifest['kind']}', not '{kind}'")
    if manifest["format_version"] != version:
        raise UserError(
            f"{path} has format version {manifest['format_version']}, but this smt-suite reads "
            f"version {version}. Upgrade smt-suite"
        )
    arrays = {}
    for name, description in manifest["arrays"].items():
        try:
            arrays[name] = np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))
        except (OSError, ValueError, EOFError) as error:
            raise UserError(f"{path} is damaged: cannot read {name}.npy") from error
        if _describe(arrays[name]) != description:
            raise UserError(f"{path} is damaged: {name}.npy is not as it was saved")
    return ModelFolder(manifest["settings"], manifest["inputs"], arrays, manifest.get("parts", ()))


def _own_files(folder: Path) -> list[str]:
    return [MANIFEST, *(f"{Path(name).name}.npy" for name in _read_manifest(folder)["arrays"])]


def _describe(array: NDArray[Any]) -> str:
    from zlib import crc32

    return f"{array.dtype} {list(array.shape)} crc32 {crc32(np.ascontiguousarray(array).data):08x}"


def _read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise UserError(f"{folder} is not a model folder: it has no {MANIFEST}")
    required: Sequence[tuple[str, type]] = (
        ("kind", str),
        ("format_version", int),
        ("settings", dict),
        ("inputs", dict),
        ("arrays", dict),
    )
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"{folder} is damaged: cannot read {MANIFEST} ({error})") from error
    for key, expected in required:
        if not isinstance(manifest, dict) or not isinstance(manifest.get(key), expected):
            raise UserError(f"{folder} is damaged: {MANIFEST} has no '{key}'")
    return dict(manifest)
