"""Any BERT-like encoder that Transformers knows, on a CUDA GPU if there is one."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from neural.hardware import choose_device, fast_type, mixed_precision, torch_threads


class TorchEncoder:
    """An encoder's tokeniser and network.

    Args:
        name: A model on the Hugging Face hub, or a folder.
        share: How many of its layers to load, from the lowest.
    """

    def __init__(self, name: str, share: Fraction) -> None:
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        config = AutoConfig.from_pretrained(name)
        self.depth: int = max(int(config.num_hidden_layers * share), 1)
        config.num_hidden_layers = self.depth
        tokenizer = AutoTokenizer.from_pretrained(name)
        self.tokenizer, self._padding = tokenizer.backend_tokenizer, tokenizer.pad_token_id
        # Transformers would keep the type that the weights were saved in. Autocasting needs
        # float32 ones, and so does a processor with no 16-bit arithmetic.
        model = AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
        self._device = choose_device()
        self._model = model.eval().to(self._device)
        self.pieces_in_a_batch = 8_192 if self._device.type == "cuda" else 1_024

    def weights(self, name: str) -> NDArray[np.float32]:
        return self._model.get_parameter(name).detach().cpu().numpy()

    def states(
        self, sequences: Sequence[Sequence[int]], layers: Sequence[int]
    ) -> list[NDArray[np.float32]]:
        lengths = torch.tensor([len(sequence) for sequence in sequences])
        is_piece = torch.arange(int(lengths.max())) < lengths[:, None]
        pieces = torch.full(is_piece.shape, self._padding)
        pieces[is_piece] = torch.from_numpy(np.concatenate(sequences))
        precision = mixed_precision(self._device, fast_type(self._device))
        # Each batch has one thread, so that its sums are the same for any number of threads.
        with torch_threads(1), torch.inference_mode(), precision:
            hidden = self._model(
                pieces.to(self._device), is_piece.to(self._device), output_hidden_states=True
            ).hidden_states
            chosen = torch.stack([hidden[layer] for layer in layers], dim=1).float().cpu().numpy()
        return [states[:, :length] for states, length in zip(chosen, lengths.tolist(), strict=True)]
