"""The trained networks, with the traits of the words that they read."""

from dataclasses import dataclass
from pathlib import Path

from bitext.storage.model_checks import check_shapes, opening
from bitext.storage.model_folders import load_folder, save_folder
from smt.translation.context import order
from smt.translation.context.joint import Layout
from smt.translation.context.network import WIDTH, Floats
from smt.translation.context.traits import Traits

FOLDER = "networks"
"""It lies beside `moses.ini`."""

_KIND, _VERSION = "translation networks", 1
_SIDES = ("source", "target")


@dataclass(frozen=True, eq=False)
class Networks:
    source: Traits
    target: Traits
    joint: Floats
    """The weights of each member of an ensemble."""
    order: Floats

    @property
    def layout(self) -> Layout:
        return Layout(self.source.size, self.target.size)

    def save(self, folder: Path) -> None:
        arrays = {**self.source.arrays("source"), **self.target.arrays("target")}
        arrays |= {"joint": self.joint, "order": self.order}
        save_folder(folder, _KIND, _VERSION, {}, arrays, {}, overwrite=True)

    @classmethod
    def load(cls, folder: Path) -> "Networks":
        arrays = load_folder(folder, _KIND, _VERSION, mapped=True).arrays
        with opening(folder):
            source, target = (Traits.from_arrays(arrays, side) for side in _SIDES)
            networks = cls(source, target, arrays["joint"], arrays["order"])
            shapes = {
                "joint": ("float32", "members", networks.layout.rows, WIDTH),
                "order": ("float32", order.rows_needed(source.size), WIDTH),
            }
            check_shapes(arrays, shapes)
        return networks
