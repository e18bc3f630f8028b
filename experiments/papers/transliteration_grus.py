"""Table 5 and Figure 4 of Hadj Ameur, Meziane and Guessoum (2017): four GRU models on ANETAC."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from bitext.runtime.workers import Workers
from experiments.common import print_table
from fsa_translit import NamePair, Scores, evaluate, read_pairs
from fsa_translit.automaton.rules import Script
from fsa_translit.names.training_data import TrainingData
from neural import Settings, train
from neural.settings import PAPER_ARCHITECTURES

PAPER_SIZE, HIDDEN_SIZES = 150, (50, 100, 150, 200, 250)
EPOCHS_WITH_ATTENTION, EPOCHS_WITHOUT, PATIENCE = 3, {"arabic": 5, "latin": 2}, 2
SCRIPTS: tuple[Script, ...] = "arabic", "latin"


class Gru(NamedTuple):
    architecture: str
    to: Script
    hidden: int = PAPER_SIZE


BEST = Gru("bi-att-seq2seq", "arabic")


class GruScores(NamedTuple):
    epochs: int
    best_epoch: int
    dev: Scores
    test: Scores


def error_rates(found: Scores) -> str:
    return f"{found.wer:.2f} / {found.cer:.2f}"


def measure_gru(
    gru: Gru,
    training_data: TrainingData,
    sets: Mapping[str, list[NamePair]],
    work: Path,
    stretch: int,
    adapt: bool = False,
) -> GruScores:
    """Train one model, or resume from its checkpoint, and score it on dev and test."""
    attends = "att-" in gru.architecture
    epochs = stretch * (EPOCHS_WITH_ATTENTION if attends else EPOCHS_WITHOUT[gru.to])
    settings = Settings.of(
        len(training_data.words),
        gru.architecture,
        hidden=gru.hidden,
        epochs=epochs,
        patience=PATIENCE,
    )
    checkpoint = work / ("-".join(map(str, [*gru, epochs])) + ".safetensors")
    model = train(training_data, settings, [gru.to], "none", adapt, None, checkpoint, Workers(1))
    on_dev = [epoch.dev_perplexity for epoch in model.history]
    found = [evaluate(model.transliterator(), pairs, gru.to, 1).per_row for pairs in sets.values()]
    return GruScores(len(on_dev), 1 + on_dev.index(min(on_dev)), *found)


def grus(data: Path, work: Path, stretch: int) -> None:
    """`stretch` multiplies the most epochs that a model may have."""
    names = data / "names/anetac"
    sets = {part: read_pairs(names / f"{part}.tsv") for part in ("dev", "test")}
    training_data = TrainingData.of(read_pairs(names / "train.tsv"), sets["dev"])
    table = [Gru(name, to) for to in SCRIPTS for name in PAPER_ARCHITECTURES]
    curve = [Gru(BEST.architecture, BEST.to, size) for size in HIDDEN_SIZES]
    runs = [*((gru, False) for gru in dict.fromkeys(table + curve)), (BEST, True)]
    found = {run: measure_gru(run[0], training_data, sets, work, stretch, run[1]) for run in runs}
    rows = [
        [*gru, adapted, epochs, best_epoch, error_rates(dev), error_rates(test)]
        for (gru, adapted), (epochs, best_epoch, dev, test) in found.items()
    ]
    print_table("WER / CER on ANETAC", [*Gru._fields, "adapted", *GruScores._fields], rows)
    figure = Figure((5, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(HIDDEN_SIZES, [found[gru, False].dev.cer for gru in curve], "o-")
    axes.set(xlabel="hidden size", ylabel="CER on ANETAC dev, to Arabic", ylim=0)
    figure.savefig(work / "hidden-sizes.png")
