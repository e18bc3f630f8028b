"""Section 5 of Semmar and Saadane (2013): do pairs mined from 1,000 further sentences help?

    python -m experiments.papers.translation DATA NTREX WORK

NTREX is a checkout of MicrosoftTranslator/NTREX. Each system's translations are kept in WORK, so a
stopped run resumes.
"""

import argparse
import json
import shutil
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

import smt
from aligner import analyze
from bitext.arabic import fold_all
from bitext.runtime.workers import Workers
from bitext.segmenter import Kind
from bitext.storage.output import write_lines
from bitext.text.lines import read_lines
from experiments.common import print_table, table
from smt.significance import Runs
from smt.translation.moses_ini import read_config, write_config
from smt.translation.training import linking
from smt.translation.tuning import References, tune

FURTHER_PAIRS, SEEDS = 1_000, 3
FIRST_ROUNDS, ROUNDS, POP_LIMIT = 4, 3, 100
TRAINING = {"plain": True, "order": 5, "max_phrase_length": 5, "tune_rounds": 0, "overwrite": True}
SYSTEMS = BASELINE, WITHOUT, WITH, WHOLE, OWN = (
    "baseline",
    "mined without transliteration",
    "mined with transliteration",
    "sentences added whole",
    "mined from the corpus itself",
)
POLICIES = {"copy": "Unknown words copied", "translit": "Unknown names transliterated"}

Pairs = list[tuple[str, str]]


def sides(pairs: Pairs) -> tuple[list[str], list[str]]:
    return [english for english, _ in pairs], [arabic for _, arabic in pairs]


class Texts:
    """The further pairs are news from other documents, and UN pairs held out of training."""

    def __init__(self, data: Path, ntrex: Path) -> None:
        def read(*names: str) -> Pairs:
            files = (
                [data / "en-ar" / name.format(side) for side in ("en", "ar")] for name in names
            )
            return [pair for own in files for pair in zip(*map(read_lines, own), strict=True)]

        self.tuning, self.test = (
            read("news-tune.{}", "un-tune.{}"),
            read("news-test.{}", "un-test.{}"),
        )
        self.mono, train = data / "en-ar/mono.ar.gz", read("train.{}.gz")
        news = self._other_documents(ntrex)
        un_pairs = {part: int(last) for part, _, last in table(data / "en-ar/train.parts.tsv")}[
            "un"
        ]
        held = np.linspace(0, un_pairs - 1, FURTHER_PAIRS - len(news)).astype(int).tolist()
        self.further = news + [train[line] for line in held]
        self.train = [train[line] for line in sorted(set(range(len(train))) - set(held))]

    def _other_documents(self, ntrex: Path) -> Pairs:
        names = "NTREX-128/newstest2019-src.eng.txt", "NTREX-128/newstest2019-ref.arb.txt"
        columns = (
            map(str.strip, read_lines(ntrex / name)) for name in ("DOCUMENT_IDS.tsv", *names)
        )
        rows, used = list(zip(*columns, strict=True)), {en for en, _ in self.tuning + self.test}
        taken = {document for document, english, _ in rows if english in used}
        return [(english, arabic) for document, english, arabic in rows if document not in taken]


def train(texts: Texts, system: str, model: Path, threads: int | None) -> None:
    corpus = texts.train + texts.further * (system == WHOLE)
    mine = sides(texts.further) if system in (WITHOUT, WITH) else None
    # Users have no reason to mine without transliteration, so no option does it.
    miner = partial(linking.further_aligner, with_translit=system != WITHOUT)
    options = TRAINING | {"mine": mine, "with_translit": system == OWN, "threads": threads}
    with patch.object(linking, "further_aligner", miner):
        smt.moses_train(*sides(corpus), model, mono=texts.mono, **options)


def run_system(texts: Texts, system: str, work: Path, threads: int | None) -> dict[str, list]:
    """For each seed, return the tuning set's BLEU and the test set's translations.

    All tuning starts from weights that were first found for the baseline.
    """
    model, first_weights = work / "model", work / "weights.ini"
    train(texts, system, model, threads)
    open_model = partial(smt.Translator, model, pop_limit=POP_LIMIT, threads=threads)
    translator, config = open_model(unknown="copy"), read_config(model / "moses.ini")
    (sources, references), target = sides(texts.tuning), translator.target
    job = translator.job(sources)
    wanted = References.of(target.prepare_lines(references), job.target_words, target.segmentation)
    tuned = partial(tune, job=job, references=wanted, workers=Workers(threads), optimizer="mira")
    if system == BASELINE:
        weights = tuned(translator.decoder, rounds=FIRST_ROUNDS).weights
        write_config(config.with_weights(weights), first_weights)
    features = (
        replace(own, weights=first.weights + own.weights[len(first.weights) :])
        for own, first in zip(config.features, read_config(first_weights).features, strict=True)
    )
    write_config(replace(config, features=tuple(features)), model / "moses.ini")
    decoder = open_model().decoder
    mined = len(table(model / "lexicon.tsv")) - 1 if system in (WITHOUT, WITH, OWN) else 0
    found = {"mined": mined, "tuning": [], **{policy: [] for policy in POLICIES}}
    for seed in range(SEEDS):
        result = tuned(decoder, rounds=ROUNDS, seed=seed)
        write_config(config.with_weights(result.weights), model / "moses.ini")
        found["tuning"].append(max(result.scores))
        for policy in POLICIES:
            found[policy].append(open_model(unknown=policy).translate(sides(texts.test)[0]))
    shutil.rmtree(model)
    return found


def stems_by_line(lines: list[str], names_only: bool) -> list[Counter[str]]:
    analysis = analyze(lines, "ar")
    forms = np.array(fold_all(analysis.forms), object)[analysis.form_ids]
    wanted = (analysis.kind == Kind.WORD) & ((analysis.name_class > 0) | (not names_only))
    cuts = analysis.bounds[1:-1]
    return [
        Counter(f[w]) for f, w in zip(np.split(forms, cuts), np.split(wanted, cuts), strict=True)
    ]


def names_right(names: list[Counter[str]], output: list[str]) -> float:
    """The percentage of the words of the reference's names that are in the output's line."""
    found = sum((n & o).total() for n, o in zip(names, stems_by_line(output, False), strict=True))
    return 100 * found / sum(line.total() for line in names)


def report(results: dict[str, dict], policy: str, reference: list[str]) -> None:
    systems = {name: Runs(found[policy]) for name, found in results.items()}
    compare = partial(smt.bootstrap, reference, metrics=["bleu", "chrf"], normalize_arabic=True)
    comparison, names, rows = compare(systems), stems_by_line(reference, True), []
    for number, (name, found) in enumerate(results.items()):
        row = [name, found["mined"] or "", f"{np.mean(found['tuning']):.2f}"]
        for result in comparison.metrics:
            system = result.systems[number]
            row += [f"{system.score:.2f}", f"{system.difference.p_holm:.4f}" if number else ""]
        rows.append([*row, float(np.mean([names_right(names, own) for own in found[policy]]))])
    header = "system", "pairs", "tuning BLEU", "BLEU", "p", "chrF", "p", "names right"
    print_table(POLICIES[policy], header, rows)
    bleu = compare({name: systems[name] for name in (WITHOUT, WITH)}).metrics[0]
    print(f"\nMining with transliteration against without: p = {bleu.systems[1].difference.p:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "ntrex", "work":
        parser.add_argument(name, type=Path)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    arguments.work.mkdir(exist_ok=True)
    texts, results = Texts(arguments.data, arguments.ntrex), {}
    for number, system in enumerate(SYSTEMS):
        if not (kept := arguments.work / f"system-{number}.json").exists():
            found = run_system(texts, system, arguments.work, arguments.threads)
            write_lines(kept, [json.dumps(found)])
        results[system] = json.loads(kept.read_bytes())
    for policy in POLICIES:
        report(results, policy, sides(texts.test)[1])


if __name__ == "__main__":
    main()
