"""From pairs of words to a trained network."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from bitext.runtime.fingerprints import fingerprint
from bitext.runtime.workers import Progress, Workers, thread_count
from bitext.storage.digests import hash_lines
from fsa_translit.automaton.rules import Script
from fsa_translit.names.learned import Support
from fsa_translit.names.training_data import TrainingData
from neural.adapting import Adapter
from neural.checkpoints import load_checkpoint, save_checkpoint
from neural.examples import Examples, Letters, examples_of
from neural.fitting import Trainer
from neural.hardware import choose_device, recurrent_type, torch_threads
from neural.model import NeuralModel
from neural.networks import BY_LETTER, Network, build_network
from neural.settings import Settings
from neural.words import NetworkWords

_log = logging.getLogger(__name__)


def train(
    training_data: TrainingData,
    settings: Settings,
    directions: Sequence[Script] = ("latin", "arabic"),
    rescore: str = "joined",
    adapt: bool = False,
    device: str | None = None,
    checkpoint: Path | None = None,
    workers: Workers = Workers(),  # noqa: B008
    start: NeuralModel | None = None,
) -> NeuralModel:
    """Train a network, perhaps adapt it to the dev pairs, and weigh it against other models.

    Args:
        training_data: The pairs of words to learn from, and the dev pairs.
        settings: The network's shape and how it is trained.
        directions: The scripts that it learns to write.
        rescore: The highest level of rescoring to fit: `none`, `own` or `joined`.
        adapt: Whether to fine-tune on the dev pairs afterwards.
        device: `cpu` or `cuda`. By default it is a CUDA GPU if there is one.
        checkpoint: A file that is written after each epoch, and from which a rerun resumes.
        workers: The number of threads, and where progress is reported.
        start: A model of the same shape, whose weights are the starting point.
    """
    chosen, letters = choose_device(device), Letters.of(training_data.writing)
    native = training_data.native_words
    _log.info("training on %s, in %s", chosen, str(recurrent_type(chosen)).removeprefix("torch."))
    with torch_threads(thread_count(workers.threads)):
        torch.manual_seed(settings.seed)
        network = build_network(settings, letters.size)
        if start is not None:
            _take_weights(network, letters, start)
        trainer = Trainer(network.to(chosen), settings)
        examples, weights = examples_of(training_data.words, letters, directions, native)
        dev = examples_of(training_data.dev_words, letters, directions)[0]
        _run(trainer, examples, weights, dev, checkpoint, workers.progress)
        network, validation_network, unseen = trainer.best, trainer.best, training_data.dev_words
        if adapt:
            adapter = Adapter(letters, directions, native, settings, workers.progress)
            network, validation_network, unseen = adapter.adapt(
                network, training_data.words, training_data.dev_words
            )
    network.half().float()  # As it is saved, so that reloading changes nothing.
    words = NetworkWords(validation_network, training_data.writing, directions, chosen)
    native_model = words.as_native() if native else None
    support = Support.fit(words, training_data, unseen, rescore, workers.progress, native_model)
    return NeuralModel(network, settings, trainer.history, support)


def _take_weights(network: Network, letters: Letters, start: NeuralModel) -> None:
    """Copy the weights of `start`. Letters that it lacks keep their random ones."""
    old_letters, weights = Letters.of(start.support.writing), network.state_dict()
    shared = "".join(sorted(set(letters.symbols) & set(old_letters.symbols)))
    new_rows, old_rows = (own.codes_of(shared).tolist() for own in (letters, old_letters))
    for name, old in start.network.state_dict().items():
        if name.startswith(BY_LETTER):
            weights[name][new_rows] = old[old_rows]
        else:
            weights[name].copy_(old)


def _run(
    trainer: Trainer,
    examples: Examples,
    weights: NDArray[np.float32],
    dev: Examples,
    checkpoint: Path | None,
    progress: Progress,
) -> None:
    """Train until the settings say stop. If `checkpoint` exists, go on from there."""
    run = _fingerprint(trainer, [examples.source, examples.target, weights, dev.source, dev.target])
    if checkpoint and checkpoint.exists():
        load_checkpoint(checkpoint, trainer, run)
        _log.info("resuming after epoch %d", len(trainer.history))
    while not trainer.is_done:
        trainer.train_epoch(examples, weights, dev, progress)
        _log.info(
            "epoch %d, %.0f s: perplexity %.3f in training, %.3f on dev",
            len(trainer.history),
            *trainer.history[-1],
        )
        if checkpoint:
            save_checkpoint(checkpoint, trainer, run)


def _fingerprint(trainer: Trainer, data: list[NDArray[Any]]) -> str:
    """Hash all that training reads: the settings, the coded examples and the first weights."""
    arrays = [*data, *(weights.detach().cpu().numpy() for weights in trainer.network.parameters())]
    shapes = [str(array.shape) for array in arrays]
    return (
        fingerprint(trainer.settings, hash_lines(shapes, map(np.ascontiguousarray, arrays))) or ""
    )
