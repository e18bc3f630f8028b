"""What a model folder holds, and under which names."""

from pathlib import Path

from bitext.errors import UserError
from bitext.folders import MANIFEST, load_folder
from bitext.text import PathLike
from smt.preparation import Preparer
from smt.preparation.languages import DEFAULT

KIND, VERSION = "translation", 1
CONFIG = "moses.ini"
PREPARERS = ("source", "target")


def find_config(model: PathLike) -> Path:
    """The `moses.ini` of a folder, or the file itself."""
    path = Path(model)
    config = path / CONFIG if path.is_dir() else path
    if not config.is_file():
        raise UserError(f"{model} is not a translation model: expected a folder with a {CONFIG}")
    return config


def is_ours(folder: Path) -> bool:
    return (folder / MANIFEST).exists()


def load_preparers(folder: Path) -> list[Preparer]:
    """Source and target. Nothing says how the text of a model from Moses was prepared."""
    if not is_ours(folder):
        return [Preparer(DEFAULT, tokenized=True)] * 2
    load_folder(folder, KIND, VERSION)
    return [Preparer.load(folder / name) for name in PREPARERS]
