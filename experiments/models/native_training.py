"""The examples that teach the shipped network native names, drawn afresh for each epoch."""

import math
import re
from collections.abc import Container, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from experiments.models.names import sources
from experiments.models.names.held_out import WRITING
from fsa_translit import NamePair, read_pairs
from fsa_translit.automaton.rules import Script
from fsa_translit.names.writing import WordCounts
from neural.examples import NATIVE, UNTAGGED, Examples, Letters

SCHOLARLY = NATIVE + 1
"""A tag that only training uses. Library records teach vowels under it, but not their style."""
_PREFIXES = re.compile("(?:(?:wa|bi|li|ka|fa)-)*(al-|lil-)?", re.IGNORECASE)


class Shares(NamedTuple):
    """The share of a kind of pair that an epoch has in each direction, and how it is tagged."""

    to_latin: float
    to_arabic: float
    tag: int
    tagged: float


SHARES = {
    "foreign": Shares(0.3, 0.25, UNTAGGED, 0.0),
    "native": Shares(1.0, 0.5, NATIVE, 0.5),
    "library names": Shares(0.9, 0.2, SCHOLARLY, 0.65),
    "library words": Shares(0.7, 0.0, SCHOLARLY, 1.0),
}


def bare_library_words(names: Path) -> Iterator[NamePair]:
    """Give every word of the library records, without its clitics and its article."""
    for latin, arabic, *_ in sources.library_words(names):
        prefixes = _PREFIXES.match(latin)
        assert prefixes is not None
        stem = latin[prefixes.end() :].lower()
        letters = prefixes[0].count("-") + bool(prefixes[1])
        if stem.isalpha() and len(arabic) > letters + 1 and " " not in arabic:
            yield NamePair(sources.with_plain_ending(stem, arabic), arabic[letters:])


def words_by_kind(folder: Path, stems: list[NamePair]) -> dict[str, WordCounts]:
    """Count the pairs of words in one of the folders that `shipped_names` writes."""
    tables = {path.stem: read_pairs(path) for path in sorted(folder.glob("by-source/*.tsv"))}
    kinds = {"library names": tables.pop("library"), "library words": stems}
    for kind, native in ("native", True), ("foreign", False):
        kinds[kind] = [pair for pairs in tables.values() for pair in pairs if pair.native == native]
    counts = {kind: WRITING.word_pairs(pairs)[0] for kind, pairs in kinds.items()}
    counts["library words"] = {
        (arabic, latin): 1
        for arabic, latin in counts["library words"].keys() - counts["library names"].keys()
        if WRITING.keeps_consonants(arabic, latin)
    }
    return counts


def draw_examples(
    kinds: dict[str, WordCounts],
    letters: Letters,
    seed: int,
    scale: float = 1.0,
    always: Container[tuple[str, str]] = (),
) -> tuple[Examples, NDArray[np.float32]]:
    """Draw an epoch's examples and weights: `scale` times the `SHARES`, and all of `always`."""
    random = Random(seed)
    rows: list[tuple[str, str, Script, int, float]] = []
    for kind, (to_latin, to_arabic, own_tag, tagged) in SHARES.items():
        shares: dict[Script, float] = {"latin": to_latin, "arabic": to_arabic}
        for pair, count in sorted(kinds[kind].items()):
            arabic, latin = pair
            for to, share in shares.items():
                if random.random() < scale * share or (share and pair in always):
                    read, written = pair if to == "latin" else (latin, arabic)
                    tag = own_tag if random.random() < tagged else UNTAGGED
                    rows.append((read, written, to, tag, math.log1p(count)))
    *columns, weights = zip(*rows, strict=True)
    return Examples.of(letters, *columns), (np.array(weights) / np.mean(weights)).astype(np.float32)
