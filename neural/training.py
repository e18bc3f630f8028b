"""From pairs of words to a trained network."""

import logging
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from bitext.folders import hash_lines
from bitext.shards import Progress, Workers, no_progress, thread_count
from fsa_translit.learned import Support
from fsa_translit.lessons import Lessons
from fsa_translit.rules import Script
from fsa_translit.writing import WordCounts
from neural.checkpoints import load_checkpoint, save_checkpoint
from neural.examples import Examples, Letters
from neural.fitting import Trainer
from neural.hardware import choose_device, fast_type, torch_threads
from neural.model import NeuralModel
from neural.networks import build_network
from neural.settings import Settings
from neural.words import NetworkWords

_log = logging.getLogger(__name__)


def examples_of(
    counts: WordCounts, letters: Letters, directions: Sequence[Script]
) -> tuple[Examples, NDArray[np.float32]]:
    """All the pairs in one direction, then in the next, with weights whose mean is 1."""
    pairs = sorted(counts)
    read = [pair[to == "arabic"] for to in directions for pair in pairs]
    written = [pair[to == "latin"] for to in directions for pair in pairs]
    examples = Examples.of(letters, read, written, [to for to in directions for _ in pairs])
    weights = np.tile(np.log1p([counts[pair] for pair in pairs]), len(directions))
    return examples, (weights / weights.mean()).astype(np.float32)


def train(
    lessons: Lessons,
    settings: Settings,
    directions: Sequence[Script] = ("latin", "arabic"),
    rescore: str = "joined",
    adapt: bool = False,
    device: str | None = None,
    checkpoint: Path | None = None,
    workers: Workers = Workers(),  # noqa: B008
) -> NeuralModel:
    """Train a network, perhaps adapt it to the dev pairs, and weigh it against other models."""
    chosen, letters = choose_device(device), Letters.of(lessons.writing)
    _log.info("training on %s, in %s", chosen, str(fast_type(chosen)).removeprefix("torch."))
    with torch_threads(thread_count(workers.threads)):
        trainer = train_network(
            lessons.words,
            lessons.dev_words,
            letters,
            directions,
            settings,
            chosen,
            checkpoint,
            workers.progress,
        )
    trainer.best.half().float()  # As it is saved, so that reloading changes nothing.
    words = NetworkWords(trainer.best, lessons.writing, directions, chosen)
    support = Support.fit(words, lessons, lessons.dev_words, rescore, workers.progress)
    return NeuralModel(trainer.best, settings, trainer.history, support)


def train_network(
    counts: WordCounts,
    dev: WordCounts,
    letters: Letters,
    directions: Sequence[Script],
    settings: Settings,
    device: torch.device,
    checkpoint: Path | None = None,
    progress: Progress = no_progress,
) -> Trainer:
    """Train until `settings` say stop. If `checkpoint` exists, go on from there."""
    torch.manual_seed(settings.seed)
    trainer = Trainer(build_network(settings, letters.size).to(device), settings)
    examples, weights = examples_of(counts, letters, directions)
    dev_examples = examples_of(dev, letters, directions)[0]
    run = hash_lines(
        map(str, [astuple(settings), *directions, *sorted(counts.items()), *sorted(dev)])
    )
    if checkpoint and checkpoint.exists():
        load_checkpoint(checkpoint, trainer, run)
        _log.info("resuming after epoch %d", len(trainer.history))
    while not trainer.is_done:
        trainer.train_epoch(examples, weights, dev_examples, progress)
        _log.info(
            "epoch %d, %.0f s: perplexity %.3f in training, %.3f on dev",
            len(trainer.history),
            *trainer.history[-1],
        )
        if checkpoint:
            save_checkpoint(checkpoint, trainer, run)
    return trainer
