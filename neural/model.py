"""A trained neural transliterator, and its folder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import safetensors.torch

from bitext.storage.model_checks import check_shapes, opening
from bitext.storage.model_folders import load_folder, save_folder
from bitext.text.lines import PathLike
from fsa_translit.names.learned import LearnedTransliterator, Support
from neural.examples import Letters
from neural.fitting import Epoch
from neural.hardware import choose_device
from neural.networks import Network, build_network
from neural.settings import Settings
from neural.words import NetworkWords

SHIPPED_MODEL = Path(__file__).parent / "data" / "model"
_KIND, _FORMAT_VERSION = "neural-transliterator", 1
_WEIGHTS = "network.safetensors"


@dataclass(frozen=True)
class NeuralModel:
    """A network, how it was trained, and the models that rescore its spellings."""

    network: Network
    settings: Settings
    history: Sequence[Epoch]
    support: Support

    def transliterator(
        self,
        rescore: str | None = None,
        beam: int | None = None,
        device: str | None = None,
        threads: int | None = 1,
    ) -> LearnedTransliterator:
        support = self.support
        words = NetworkWords(
            self.network, support.writing, support.directions, choose_device(device)
        )
        return LearnedTransliterator(words, support, rescore, beam, threads, words.as_native())

    def save(self, folder: PathLike, overwrite: bool = False) -> None:
        """The weights are float16 safetensors, kept as an array of bytes like any other array."""
        settings, arrays = self.support.to_folder()
        settings |= {"network": asdict(self.settings), "history": self.history}
        weights = {name: t.cpu().half() for name, t in self.network.state_dict().items()}
        arrays = {**arrays, _WEIGHTS: np.frombuffer(safetensors.torch.save(weights), np.uint8)}
        save_folder(
            folder, _KIND, _FORMAT_VERSION, settings, arrays, self.support.inputs, overwrite
        )

    @classmethod
    def load(cls, folder: PathLike = SHIPPED_MODEL) -> "NeuralModel":
        saved = load_folder(folder, _KIND, _FORMAT_VERSION)
        with opening(folder):
            settings, support = Settings(**saved.settings["network"]), Support.from_folder(saved)
            network = build_network(settings, Letters.of(support.writing).size)
            check_shapes(saved.arrays, {_WEIGHTS: ("uint8", "bytes")})
            network.load_state_dict(safetensors.torch.load(saved.arrays[_WEIGHTS].tobytes()))
            history = [Epoch(*epoch) for epoch in saved.settings["history"]]
        return cls(network, settings, history, support)
