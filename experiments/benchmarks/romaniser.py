"""The accuracy of a transliterator's twin, and the shipped one's speed beside uroman's.

    python -m experiments.benchmarks.romaniser DATA [--twin DIR] [--backend NAME] [--rescore LEVEL]

The shipped models have seen the test names, so without a twin only the speed is measured.
"""

import argparse
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from experiments.models.names.held_out import held_out_names
from fsa_translit import NamePair, Scores, Spelling, Transliterator, evaluate, read_pairs
from smt.transliterators import load_transliterator

RUNS = 3
ARTICLE = re.compile(r"(?i)\b[aeu](l|[tdrzsnţşḑ]h?|z\u0327)[ -]")


class Uroman:
    """uroman with as much of the protocol as `evaluate` needs."""

    def __init__(self) -> None:
        import uroman

        self._uroman = uroman.Uroman()

    def transliterate(self, names: Sequence[str], top: int = 1) -> list[list[Spelling]]:
        self._uroman.reset_cache()  # Or a second run would only look its answers up.
        return [[Spelling(self._uroman.romanize_string(name, lcode="ara"), 1.0)] for name in names]

    def score_pairs(self, latin: Sequence[str], arabic: Sequence[str]) -> NDArray[np.float32]:
        raise NotImplementedError


class _WithoutArticles:
    """Many references leave the article out, which no backend may do."""

    def __init__(self, speller: Transliterator) -> None:
        self._speller, self.score_pairs = speller, speller.score_pairs

    def transliterate(self, names: Sequence[str], top: int = 1) -> list[list[Spelling]]:
        found = self._speller.transliterate(names, top)
        return [[s._replace(text=ARTICLE.sub("", s.text)) for s in ranked] for ranked in found]


class Measures(NamedTuple):
    accuracy: dict[tuple[str, str], Scores]
    """By test set and system, against any attested spelling."""
    names_per_second: dict[str, float]
    """By system: the best spelling of Wikidata's test forms, per second of CPU time."""
    pairs_per_second: float


def _rate(job: Callable[[], object], items: int) -> float:
    """The median of a few runs, after one that loads or compiles whatever is needed."""
    job()
    seconds = []
    for _ in range(RUNS):
        start = time.process_time()
        job()
        seconds.append(time.process_time() - start)
    return items / float(np.median(seconds))


def measure_romaniser(
    data: Path, backend: str = "fsa", rescore: str | None = None, twin: Path | None = None
) -> Measures:
    wikidata = read_pairs(data / "names" / "wikidata" / "test.tsv")
    native = held_out_names(data / "names")
    test_sets: dict[str, list[NamePair]] = {
        "Wikidata test": wikidata,
        "native people": native["people-test"],
        "native places": native["places-test"],
    }
    ours = load_transliterator(backend, rescore=rescore)
    systems: dict[str, Transliterator] = {"smt-suite": ours, "uroman": Uroman()}
    accuracy = {}
    if twin is not None:
        unseen = load_transliterator(model=twin, rescore=rescore)
        for name, pairs in test_sets.items():
            for system, speller in (systems | {"smt-suite": unseen}).items():
                accuracy[name, system] = evaluate(speller, pairs).any_attested
            accuracy[f"{name}, articles ignored", "smt-suite"] = evaluate(
                _WithoutArticles(unseen),
                [p._replace(latin=ARTICLE.sub("", p.latin)) for p in pairs],
            ).any_attested
            accuracy[f"{name}, to Arabic", "smt-suite"] = evaluate(
                unseen, pairs, "arabic"
            ).any_attested
    latin, arabic = [pair.latin for pair in wikidata], [pair.arabic for pair in wikidata]
    forms = list(dict.fromkeys(arabic))
    systems["smt-suite, no gazetteer"] = load_transliterator(
        backend, gazetteer=False, rescore=rescore
    )
    return Measures(
        accuracy,
        {name: _rate(partial(s.transliterate, forms), len(forms)) for name, s in systems.items()},
        _rate(partial(ours.score_pairs, latin, arabic), len(wikidata)),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds names/")
    parser.add_argument("--twin", type=Path, help="a model trained without the test names")
    parser.add_argument("--backend", default="fsa")
    parser.add_argument("--rescore")
    measures = measure_romaniser(**vars(parser.parse_args()))
    print("| test set | system | names | first | first ten | CER | MRR |\n" + "|---" * 7 + "|")
    for (test_set, system), (names, wer, cer, top_ten, mrr) in measures.accuracy.items():
        figures = f"{names:,} | {100 - wer:.1f} | {top_ten:.1f} | {cer:.1f} | {mrr:.3f}"
        print(f"| {test_set} | {system} | {figures} |")
    print()
    for system, rate in measures.names_per_second.items():
        print(f"{system}: {rate:,.0f} names a second")
    print(f"smt-suite: {measures.pairs_per_second:,.0f} pair scores a second")
