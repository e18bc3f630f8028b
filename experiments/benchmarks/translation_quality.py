"""BLEU of the translation systems, what each feature adds, and what pruning costs.

    python -m experiments.benchmarks.translation_quality DATA WORK [--only PART]... [--pair PAIR]...
                                                         [--hansards TEXT.en TEXT.fr]

Each system is trained once, into WORK, where later runs find it. All the parts take about twenty
minutes on two cores. Pruning is measured on DATA's 100,000 Hansards pairs, or on the whole text of
WPT03 if it is given, which needs 20 GB of disk.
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
SYSTEMS = {"default": {}, "with-translit": {"with_translit": True}, "plain": {"plain": True}}
PARTS = [*SYSTEMS, "features", "pruning"]
HANSARDS_TEST_LINES = 2_500


class System:
    """One direction's untuned model, beside which each variant has its own `moses.ini`."""

    def __init__(self, data: Path, work: Path, pair: str, kind: str) -> None:
        self.data, self.folder = data / "en-ar", work / f"{pair}-{kind}"
        self.sides, self.options = pair.split("-"), SYSTEMS[kind]
        self.normal = runpy.run_path(str(data.parent / "normal.py"))["normal"]
        if not self.folder.exists():
            texts = (self.data / f"train.{side}.gz" for side in self.sides)
            mono = [self.data / "mono.ar.gz"] if self.sides[1] == "ar" else []
            smt.moses_train(*texts, self.folder, mono=mono, tune_rounds=0, **self.options)
        self.untuned = read_config(self.folder / "moses.ini")

    def lines(self, *names: str) -> list[list[str]]:
        paths = ([self.data / f"{name}.{side}" for name in names] for side in self.sides)
        return [[line for path in own for line in read_lines(path)] for own in paths]

    def translator(self, name: str, config: MosesConfig) -> smt.Translator:
        write_config(config, self.folder / f"{name}.ini")
        return smt.Translator(self.folder / f"{name}.ini")

    def tuned(self, name: str, start: MosesConfig, is_fixed=None, **settings) -> MosesConfig:
        if not (path := self.folder / f"{name}.tuned.ini").exists():
            tuning = TuningSet(*self.lines("news-tune", "un-tune"))
            translator, chosen = (
                self.translator(name, start),
                TrainingSettings(**self.options, **settings),
            )
            with open_workers() as workers:
                weights = tune_translator(translator, tuning, chosen, workers, is_fixed)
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
        """Each variant is tuned for three more rounds from the whole system's weights."""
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
            tuned = self.tuned(f"without {name}", config, config.weights == 0, tune_rounds=3)
            yield name, self.scores(tuned)


def silenced(config: MosesConfig, *names: str, first: int = 0) -> MosesConfig:
    """With the weights of these features at 0, from the `first` on."""
    weights = [
        0.0 if feature.name in names and number >= first else weight
        for feature in config.features
        for number, weight in enumerate(feature.weights)
    ]
    return config.with_weights(np.array(weights))


def pruning_rows(texts: list[Path], work: Path):
    """Default systems on the Hansards, less some lines from all through them to test on."""
    sides = [list(read_lines(path)) for path in texts]
    held = slice(1, None, len(sides[0]) // HANSARDS_TEST_LINES)
    sources, wanted = (side[held] for side in sides)
    for side in sides:
        del side[held]
    for prune in True, False:
        if not (
            folder := work / f"hansards-{len(sides[0])}-{'pruned' if prune else 'whole'}"
        ).exists():
            smt.moses_train(*sides, folder, tokenized=True, prune=prune)
        translator = smt.Translator(folder, unknown="copy")
        bleu = sacrebleu.corpus_bleu(translator.translate(sources), [wanted], force=True)
        size = sum(path.stat().st_size for path in folder.rglob("*")) // 10**6
        yield [prune, len(translator.decoder.model.table), size, f"{bleu.score:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--hansards", type=Path, nargs=2)
    parser.add_argument("--pair", action="append", choices=["en-ar", "ar-en"])
    arguments = parser.parse_args()
    data, work = arguments.data.resolve(), arguments.work
    work.mkdir(exist_ok=True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("smt").setLevel(logging.INFO)
    for part in arguments.only or PARTS:
        if part == "pruning":
            own = [data / f"hansards/train.{side}.gz" for side in ("en", "fr")]
            rows = pruning_rows(arguments.hansards or own, work)
            print_table("Pruning", ["pruned", "phrase pairs", "MB", "BLEU"], rows)
            continue
        for pair in arguments.pair or ["en-ar", "ar-en"]:
            system = System(data, work, pair, part if part in SYSTEMS else "default")
            rows = system.seed_rows() if part in SYSTEMS else system.feature_rows()
            cells = ([label, *(f"{score:.2f}" for score in scores)] for label, scores in rows)
            print_table(
                f"{pair}, {part}", ["tuning" if part in SYSTEMS else "without", *SCORES], cells
            )


if __name__ == "__main__":
    main()
