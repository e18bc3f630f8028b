"""What the aligner knows of English and Arabic before it sees any text."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from aligner.hybrid.scorer import FEATURE_SIGNATURE, Scorer
from aligner.lexicon.glossary import entries_among, pack_entries, unpack_terms
from aligner.lexicon.lookup import Lexicon
from aligner.statistical.model import AlignmentModel
from bitext.runtime.lazy import one_at_a_time
from bitext.storage.model_checks import Arrays, opening
from bitext.storage.model_folders import load_folder, save_folder
from bitext.text.lines import PathLike

_KIND, _VERSION = "aligner-knowledge", 1
_SCORERS = ("scorer", "embedding_scorer", "neutral_scorer", "general_scorer")


@dataclass(frozen=True)
class Pretrained:
    model: AlignmentModel
    entries: Arrays  # As `pack_entries` gives them.
    scorer: Scorer
    embedding_scorer: Scorer  # Follows `scorer` when there is an encoder.
    neutral_scorer: Scorer  # Follows `general_scorer` when there is an encoder.
    general_scorer: Scorer  # For any other pair of languages. The first folders have none.

    @classmethod
    def empty(cls) -> "Pretrained":
        return cls(AlignmentModel.empty(), pack_entries([]), Scorer(), Scorer(), Scorer(), Scorer())

    @staticmethod
    @one_at_a_time
    @cache
    def shipped() -> "Pretrained":
        return Pretrained.load(Path(__file__).parents[1] / "data" / "model")

    @staticmethod
    def load(path: PathLike) -> "Pretrained":
        arrays = load_folder(path, _KIND, _VERSION, FEATURE_SIGNATURE).arrays
        with opening(path):
            scorers = [Scorer.from_arrays(arrays, name) for name in _SCORERS[:-1]]
            general = f"{_SCORERS[-1]}_words0" in arrays
            scorers.append(Scorer.from_arrays(arrays, _SCORERS[-1]) if general else Scorer())
            return Pretrained(AlignmentModel.from_arrays(arrays), entries_among(arrays), *scorers)

    def save(self, path: PathLike, inputs: Mapping[str, str], overwrite: bool = False) -> None:
        arrays = {**self.model.to_arrays(), **self.entries}
        for name in _SCORERS:
            arrays |= getattr(self, name).to_arrays(name)
        save_folder(
            path, _KIND, _VERSION, {}, arrays, inputs, overwrite, features=FEATURE_SIGNATURE
        )

    @property
    @one_at_a_time
    def lexicon(self) -> Lexicon:
        return self._lexicon

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.of_terms(*unpack_terms(self.entries))
