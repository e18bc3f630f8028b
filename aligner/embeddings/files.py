"""The files of an encoder, in a folder or on the Hugging Face hub, read without PyTorch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError

Floats = NDArray[np.float32]

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
_INPUT_VECTORS = "embeddings.word_embeddings.weight"
_SAMPLE = 2_000


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn a failure to load the encoder `name` into a message for the user."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"embeddings need {error.name}. In smt-suite's folder, run: pip install '.[embeddings]'"
        ) from error
    except Exception as error:  # The libraries report a damaged file as a bare `Exception`.
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"cannot load the encoder '{name}': {cause}") from error


@dataclass(frozen=True)
class EncoderFiles:
    """`name` is a folder, or a model on the hub. A file is downloaded when first needed."""

    name: str

    def path(self, file: str) -> Path | None:
        """Where a file is, or None if the encoder has no such file."""
        if Path(self.name).is_dir():
            return path if (path := Path(self.name, file)).is_file() else None
        if self.name.startswith((".", "/")):
            raise FileNotFoundError("there is no such folder")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError

        try:
            found = try_to_load_from_cache(self.name, file) or hf_hub_download(self.name, file)
        except EntryNotFoundError:
            return None
        return Path(found) if isinstance(found, str) else None

    def settings(self, file: str = "config.json") -> dict[str, Any]:
        path = self.path(file)
        return json.loads(path.read_text("utf-8")) if path else {}

    @property
    def are_readable(self) -> bool:
        """Whether the tokeniser and the weights are in the formats that this class reads."""
        return (
            all(map(self.path, ("tokenizer.json", "model.safetensors")))
            and _INPUT_VECTORS in self._full_names
            and self._tensor(_INPUT_VECTORS).get_dtype() in ("F32", "F16")
        )

    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self.path("tokenizer.json")))

    def weights(self, name: str) -> Floats:
        return self._tensor(name)[:].astype(np.float32, copy=False)

    def input_vectors(self, pieces: NDArray[np.integer]) -> Floats:
        """The rows of these pieces. The whole table is most of the file, so it is never read."""
        table = self._tensor(_INPUT_VECTORS)
        distinct, places = np.unique(pieces, return_inverse=True)
        rows = [table[piece : piece + 1] for piece in distinct.tolist()]
        return np.concatenate(rows, dtype=np.float32)[places]

    def mean_input_vector(self) -> Floats:
        """What all pieces share, which says nothing of any. It is estimated from a sample."""
        size = self._tensor(_INPUT_VECTORS).get_shape()[0]
        return self.input_vectors(np.arange(0, size, size // _SAMPLE + 1)).mean(axis=0)

    def _tensor(self, name: str) -> Any:
        return self._open().get_slice(self._full_names[name])

    def _open(self) -> Any:
        """The file is mapped anew each time, so that the pages that were read are let go."""
        from safetensors import safe_open

        return safe_open(self._weights_path, framework="numpy")

    @cached_property
    def _weights_path(self) -> Path | None:
        return self.path("model.safetensors")

    @cached_property
    def _full_names(self) -> dict[str, str]:
        """A model with a head puts its own name first, and old files misname the norms' weights."""
        names = self._open().keys()
        short = (name.removeprefix("bert.").removeprefix("roberta.") for name in names)
        usual = (name.replace(".gamma", ".weight").replace(".beta", ".bias") for name in short)
        return dict(zip(usual, names, strict=True))
