"""Train the shipped network and its twin.

    python -m experiments.models.shipped_network DATA NAMES AUTOMATON START OUT

NAMES is what `shipped_names` writes, and AUTOMATON is the automaton's twin. START is a network that
has not seen the test names, whose weights are the starting point. OUT/twin learns from it, mostly
native names. OUT/shipped is the twin after a short run that adds the names withheld from it. It
keeps the twin's rescoring weights, since weights fitted on names that it has seen would trust it
too much.
"""

import argparse
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

import torch

from experiments.models.names import sources
from experiments.models.names.held_out import WRITING, Ban, held_out_names
from experiments.models.native_training import bare_library_words, draw_examples, words_by_kind
from fsa_translit import AutomatonModel, read_frequencies, read_pairs
from fsa_translit.names.learned import Support
from fsa_translit.names.training_data import TrainingData
from fsa_translit.names.writing import WordCounts
from neural import NeuralModel, Settings
from neural.examples import Letters
from neural.fitting import Trainer
from neural.hardware import torch_threads
from neural.networks import Network, build_network
from neural.words import NetworkWords

TWIN_SETTINGS = Settings(epochs=4, learning_rate=0.0025)
SHIPPED_SETTINGS = Settings(epochs=1, learning_rate=0.0008)
REPLAYED = 0.2
"""The share of an ordinary epoch that goes with the withheld names, against forgetting."""


def trained(
    start: Network,
    settings: Settings,
    kinds: dict[str, WordCounts],
    scale: float = 1.0,
    always: Container[tuple[str, str]] = (),
) -> Trainer:
    network = build_network(settings, Letters.of(WRITING).size)
    network.load_state_dict(start.state_dict())
    trainer = Trainer(network, settings)
    for epoch in range(settings.epochs):
        trainer.train_epoch(*draw_examples(kinds, Letters.of(WRITING), epoch, scale, always), None)
    trainer.average.half().float()  # These are the weights as they are saved.
    return trainer


def training_data_of(folder: Path) -> TrainingData:
    pairs, dev = (read_pairs(folder / f"{part}.tsv") for part in ("pairs", "dev"))
    return TrainingData.of(pairs, dev, read_frequencies(folder / "frequencies.tsv"), WRITING.rules)


def twin_support(network: Network, folder: Path, automaton: AutomatonModel) -> Support:
    training_data = training_data_of(folder)
    words = NetworkWords(network, WRITING, ["latin", "arabic"], torch.device("cpu"))
    support = Support.of(training_data, automaton)
    return support.weighed(words, training_data.dev_words, "joined", words.as_native())


def shipped_support(folder: Path, twin: Support) -> Support:
    support = Support.of(training_data_of(folder), AutomatonModel.load())
    return replace(support, weights=twin.weights, native_weights=twin.native_weights)


def withheld(shipped: dict[str, WordCounts], twin: dict[str, WordCounts]) -> set[tuple[str, str]]:
    return {pair for kind in shipped for pair in shipped[kind].keys() - twin[kind].keys()}


def make_networks(data: Path, names: Path, automaton: Path, start: Path, out: Path) -> None:
    held_out = [pair for pairs in held_out_names(data / "names").values() for pair in pairs]
    ban = Ban([*sources.wikidata_words(data / "names", "dev", "test"), *held_out])
    stems = sorted(set(bare_library_words(data / "names")))
    twin_words = words_by_kind(names / "twin", list(filter(ban.allows, stems)))
    twin = trained(NeuralModel.load(start).network, TWIN_SETTINGS, twin_words)
    support = twin_support(twin.average, names / "twin", AutomatonModel.load(automaton))
    NeuralModel(twin.average, TWIN_SETTINGS, twin.history, support).save(out / "twin", True)

    words = words_by_kind(names / "shipped", stems)
    last = trained(twin.average, SHIPPED_SETTINGS, words, REPLAYED, withheld(words, twin_words))
    support = shipped_support(names / "shipped", support)
    NeuralModel(last.average, SHIPPED_SETTINGS, last.history, support).save(out / "shipped", True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "data", "names", "automaton", "start", "out":
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    arguments.out.mkdir(exist_ok=True)
    with torch_threads(1):
        make_networks(**vars(arguments))
