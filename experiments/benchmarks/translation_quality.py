"""BLEU of the default translation system, what each of its features adds, and what pruning costs.

    python -m experiments.benchmarks.translation_quality DATA WORK [--only PART]... [--pair PAIR]...

Each direction is trained once, into WORK, where later runs find it. All the parts take about ten
minutes on two cores.
"""

import argparse
import logging
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import sacrebleu

import smt
from bitext.runtime.workers import open_workers
from bitext.text.lines import read_lines
from experiments.common import print_table
from smt.translation.moses_ini import FeatureKind, MosesConfig, read_config, write_config
from smt.translation.training.engines.builtin import tune_translator
from smt.translation.training.engines.protocol import TuningSet
from smt.translation.training.settings import TrainingSettings

TESTS = ("news-test", "un-test")
SCORES = [f"{test} {score}" for test in TESTS for score in ("BLEU", "chrF")]
SEEDS = (0, 1, 2)
NETWORKS = ("JointNetwork0", "OrderNetwork0", "ClassLM0")
HANSARDS_TEST_STEP = 40


class System:
    """One direction's untuned model, beside which each variant has its own `moses.ini`."""

    def __init__(self, data: Path, work: Path, pair: str) -> None:
        self.data, self.folder, self.sides = data / "en-ar", work / pair, pair.split("-")
        self.normal = runpy.run_path(str(data.parent / "normal.py"))["normal"]
        if not self.folder.exists():
            texts = (self.data / f"train.{side}.gz" for side in self.sides)
            mono = [self.data / "mono.ar.gz"] if self.sides[1] == "ar" else []
            smt.moses_train(*texts, self.folder, mono=mono, tune_rounds=0)
        self.untuned = read_config(self.folder / "moses.ini")

    def lines(self, *names: str) -> list[list[str]]:
        paths = ([self.data / f"{name}.{side}" for name in names] for side in self.sides)
        return [[line for path in own for line in read_lines(path)] for own in paths]

    def translator(self, name: str, config: MosesConfig) -> smt.Translator:
        write_config(config, self.folder / f"{name}.ini")
        return smt.Translator(self.folder / f"{name}.ini")

    def tuned(self, name: str, start: MosesConfig, **settings) -> MosesConfig:
        """Weights that start at 0 stay there."""
        if not (path := self.folder / f"{name}.tuned.ini").exists():
            tuning = TuningSet(*self.lines("news-tune", "un-tune"))
            translator, chosen = self.translator(name, start), TrainingSettings(**settings)
            with open_workers() as workers:
                weights = tune_translator(translator, tuning, chosen, workers, start.weights == 0)
            write_config(start.with_weights(weights), path)
        return read_config(path)

    def scores(self, config: MosesConfig) -> list[float]:
        """BLEU on normalised text, and chrF on untouched text, for each test set."""
        translator, scores = self.translator("scored", config), []
        for sources, wanted in map(self.lines, TESTS):
            found = translator.translate(sources)
            folded = list(map(self.normal, found)), [list(map(self.normal, wanted))]
            scores.append(sacrebleu.corpus_bleu(*folded, tokenize="none", force=True).score)
            scores.append(sacrebleu.corpus_chrf(found, [wanted]).score)
        return scores

    def seed_rows(self):
        rows = []
        for seed in SEEDS:
            rows.append(self.scores(self.tuned(f"seed{seed}", self.untuned, seed=seed)))
            yield f"seed {seed}", rows[-1]
        yield "mean", np.mean(rows, axis=0)

    def feature_rows(self):
        """Each variant starts from the whole system's weights, and is tuned for two more rounds."""
        whole = self.tuned("seed0", self.untuned)
        yield "minimum Bayes risk", self.scores(replace(whole, risk=None))
        variants = {name: silenced(whole, name) for name in NETWORKS}
        variants["all three"] = silenced(whole, *NETWORKS)
        if whole.of_kind(FeatureKind.GUESSES):
            kept = tuple(f for f in whole.features if f.kind != FeatureKind.GUESSES)
            variants["GuessScores0"] = replace(whole, features=kept)
        if len((table := whole.of_kind(FeatureKind.TABLE)[0]).weights) > 4:
            variants["the clitic count"] = silenced(whole, table.name, first=4)
        for name, config in variants.items():
            yield name, self.scores(self.tuned(f"without {name}", config, tune_rounds=2))


def silenced(config: MosesConfig, *names: str, first: int = 0) -> MosesConfig:
    """With the weights of these features at 0, from the `first` on."""
    weights = [
        0.0 if feature.name in names and number >= first else weight
        for feature in config.features
        for number, weight in enumerate(feature.weights)
    ]
    return config.with_weights(np.array(weights))


def pruning_rows(data: Path, work: Path):
    """Plain, untuned systems on the Hansards, less some lines from all through them to test on."""
    sides = [list(read_lines(data / f"hansards/train.{side}.gz")) for side in ("en", "fr")]
    sources, wanted = (side[::HANSARDS_TEST_STEP] for side in sides)
    for side in sides:
        del side[::HANSARDS_TEST_STEP]
    for prune in True, False:
        if not (folder := work / f"hansards-{'pruned' if prune else 'whole'}").exists():
            options = {"plain": True, "tokenized": True, "aligner": "statistical"}
            smt.moses_train(*sides, folder, tune_rounds=0, prune=prune, **options)
        translator = smt.Translator(folder, unknown="copy")
        bleu = sacrebleu.corpus_bleu(translator.translate(sources), [wanted], force=True)
        size = sum(path.stat().st_size for path in folder.rglob("*")) // 10**6
        model = translator.decoder.model
        ngrams = len(model.language_models[0].nodes)
        yield [prune, len(model.table), ngrams, size, f"{bleu.score:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", action="append", choices=["seeds", "features", "pruning"])
    parser.add_argument("--pair", action="append", choices=["en-ar", "ar-en"])
    arguments = parser.parse_args()
    data, work = arguments.data.resolve(), arguments.work
    work.mkdir(exist_ok=True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("smt").setLevel(logging.INFO)
    for part in arguments.only or ["seeds", "features", "pruning"]:
        if part == "pruning":
            header = ["pruned", "phrase pairs", "n-grams", "MB", "BLEU"]
            print_table("Pruning", header, pruning_rows(data, work))
            continue
        for pair in arguments.pair or ["en-ar", "ar-en"]:
            system = System(data, work, pair)
            rows = system.seed_rows() if part == "seeds" else system.feature_rows()
            cells = ([label, *(f"{score:.2f}" for score in scores)] for label, scores in rows)
            print_table(pair, ["tuning" if part == "seeds" else "without", *SCORES], cells)


if __name__ == "__main__":
    main()
