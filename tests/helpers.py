"""Paths and plain functions that several test files share. Fixtures are in `conftest.py`."""

import shutil
import sys
import tarfile
from pathlib import Path

import numpy as np

from aligner.pipeline import memory_estimates
from bitext.storage.model_folders import save_folder
from bitext.text import lines

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
MEMORY = EXAMPLES / "memory.tmx"
SAVED_MODELS = ROOT / "tests/smt/models"
PROGRAM = [sys.executable, "-c", "from smt.cli import main; main()"]
"""The command line that runs `smt-suite` in a process of its own."""


def rows_of(result):
    """The cells of each line that a successful command printed."""
    assert result.exit_code == 0, result.output
    return [line.split("\t") for line in result.stdout.splitlines()]


def contents(folder):
    """The bytes of each file below a folder, and False for each folder there."""
    paths = Path(folder).rglob("*")
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}


def saved_model(name, folder):
    """Put a copy of one of the first release's models in `folder`, and return its path."""
    if (SAVED_MODELS / name).is_dir():
        return shutil.copytree(SAVED_MODELS / name, folder / name)
    with tarfile.open(SAVED_MODELS / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / name


def save_toy(folder, value=1, **options):
    """Save a model of the kind `toy`, whose one array holds `value` three times."""
    save_folder(folder, "toy", 1, {"size": 3}, {"values": np.full(3, value)}, {}, **options)


def use_small_parts(monkeypatch, characters=12_000, block_bytes=2_000):
    """Make the aligner cut even a small file into several parts."""
    monkeypatch.setattr(memory_estimates, "LARGEST_PART", characters)
    monkeypatch.setattr(lines, "_BLOCK_BYTES", block_bytes)
