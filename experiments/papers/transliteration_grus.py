"""Table 5 and Figure 4 of Hadj Ameur, Meziane and Guessoum (2017): four GRU models on ANETAC."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from bitext.runtime.workers import Workers
from experiments.common import in_processes, print_table
from fsa_translit import Scores, evaluate, read_pairs
from fsa_translit.automaton.rules import Script
from fsa_translit.names.training_data import TrainingData
from neural import Settings, train
from neural.settings import PAPER_ARCHITECTURES

PAPER_SIZE, HIDDEN_SIZES = 150, (50, 100, 150, 200, 250)
STOPPING = {"epochs": 20, "patience": 2}
SCRIPTS: tuple[Script, ...] = "arabic", "latin"


class Gru(NamedTuple):
    architecture: str
    to: Script
    hidden: int = PAPER_SIZE
    adapted: bool = False


BEST = Gru("bi-att-seq2seq", "arabic")


class GruScores(NamedTuple):
    epochs: int
    best_epoch: int
    dev: Scores
    test: Scores


def error_rates(found: Scores) -> str:
    return f"{found.wer:.2f} / {found.cer:.2f}"


def measure_gru(names: Path, work: Path, gru: Gru) -> GruScores:
    """Train one model until dev stops gaining, and score it. It resumes from its checkpoint."""
    pairs, dev, test = (read_pairs(names / f"{part}.tsv") for part in ("train", "dev", "test"))
    data = TrainingData.of(pairs, dev)
    settings = Settings.of(len(data.words), gru.architecture, hidden=gru.hidden, **STOPPING)
    checkpoint = work / ("-".join(map(str, gru)) + ".safetensors")
    model = train(data, settings, [gru.to], "none", gru.adapted, None, checkpoint, Workers(1))
    on_dev = [epoch.dev_perplexity for epoch in model.history]
    found = [evaluate(model.transliterator(), part, gru.to, 1).per_row for part in (dev, test)]
    return GruScores(len(on_dev), 1 + on_dev.index(min(on_dev)), *found)


def grus(data: Path, work: Path) -> None:
    table = [Gru(name, to) for to in SCRIPTS for name in PAPER_ARCHITECTURES]
    curve = [BEST._replace(hidden=size) for size in HIDDEN_SIZES]
    runs = list(dict.fromkeys([*table, *curve, BEST._replace(adapted=True)]))
    found = in_processes(partial(measure_gru, data / "names/anetac", work), runs)
    rows = [
        [*gru, epochs, best_epoch, error_rates(dev), error_rates(test)]
        for gru, (epochs, best_epoch, dev, test) in found.items()
    ]
    print_table("WER / CER on ANETAC", [*Gru._fields, *GruScores._fields], rows)
    figure = Figure((5, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(HIDDEN_SIZES, [found[gru].dev.cer for gru in curve], "o-")
    axes.set(xlabel="hidden size", ylabel="CER on ANETAC dev, to Arabic", ylim=0)
    figure.savefig(work / "hidden-sizes.png")
