"""Learning word classes and networks from a corpus, or from an even sample of a large one."""

from collections.abc import Callable
from functools import partial
from operator import call

import numpy as np
from numpy.typing import NDArray

from bitext.runtime.memory_budget import MIB
from bitext.runtime.spooling.lines import SpooledLinks, SpooledText, TextSpooler
from bitext.runtime.spooling.sharding import resting_memory
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import TokenizedText, bounds_of, lengths_of
from smt.translation.context import joint, order
from smt.translation.context.network import Floats
from smt.translation.context.networks import Networks
from smt.translation.context.traits import CLASS_NAMES, Traits
from smt.translation.context.windows import Windows
from smt.translation.phrases import LinkedCorpus

_MOST_PAIRED_TOKENS, _MOST_CLASSED_TOKENS = 3_000_000, 8_000_000
_TOKENS_IN_RUN = 20_000
_MEMBERS = 3
MOST_THREADS = _MEMBERS + 1
_BYTES_A_PAIRED_TOKEN, _BYTES_A_CLASSED_TOKEN, _BYTES_A_THREAD = 150, 45, 50 * MIB


def memory_needed(paired: int, classed: int) -> int:
    """The bytes that training holds, given the tokens of the pairs and of all the target text."""
    return max(
        _BYTES_A_PAIRED_TOKEN * min(paired, _MOST_PAIRED_TOKENS),
        _BYTES_A_CLASSED_TOKEN * min(classed, _MOST_CLASSED_TOKENS),
    )


def learn_traits(
    source: SpooledText, target: SpooledText, target_text: SpooledText, workers: Workers
) -> list[Traits]:
    """`target_text` is all the text of the target language, from which its classes are learned."""
    workers = _fitting(source, target_text, memory_needed(0, target_text.tokens), workers)
    _, texts = _paired_sample(source, target)
    classed = texts[0], _read(target_text, _sample(target_text, _MOST_CLASSED_TOKENS))
    return list(workers.map("word classes", lambda n: Traits.learn(texts[n], classed[n]), (0, 1)))


def train_networks(corpus: LinkedCorpus, traits: list[Traits], workers: Workers) -> Networks:
    """Train each network on a thread of its own."""
    source, target, links = corpus.source, corpus.target, corpus.links
    workers = _fitting(source, target, memory_needed(max(source.tokens, target.tokens), 0), workers)
    runs, texts = _paired_sample(source, target)
    source_windows, target_windows = (
        Windows.of(own.of(text.types).take(text.ids, 0), text.bounds, own.size)
        for own, text in zip(traits, texts, strict=True)
    )
    linked = _linked_tokens(links, runs, texts)
    data = joint.TrainingData.of(texts, (source_windows, target_windows), linked)
    tasks: list[Callable[[], Floats]] = [partial(data.train, seed) for seed in range(_MEMBERS)]
    tasks.append(partial(order.train, source_windows, linked))
    *members, order_weights = workers.map("training networks", call, tasks)
    return Networks(traits[0], traits[1], np.stack(members), order_weights)


def text_of_classes(text: SpooledText, traits: Traits, workers: Workers) -> SpooledText:
    """The text with each word replaced by its class."""
    classes = np.array(list(map(traits.class_of, text.types)), np.int32)
    spooler = TextSpooler(workers.scratch.spill_folder, CLASS_NAMES)
    for block in map(text.read, _sample(text, _MOST_CLASSED_TOKENS)):
        spooler.add(classes.take(block.ids), block.bounds)
    return spooler.finish()


def _fitting(source: SpooledText, target: SpooledText, needed: int, workers: Workers) -> Workers:
    resting = resting_memory(len(source.types) + len(target.types))
    return workers.within_memory(resting + needed, min(needed, _BYTES_A_THREAD))


def _paired_sample(
    source: SpooledText, target: SpooledText
) -> tuple[list[range], tuple[TokenizedText, TokenizedText]]:
    runs = _sample(max(source, target, key=lambda text: text.tokens), _MOST_PAIRED_TOKENS)
    return runs, (_read(source, runs), _read(target, runs))


def _sample(text: SpooledText, most_tokens: int) -> list[range]:
    """Runs of lines from all through a text."""
    if text.tokens <= most_tokens:
        return text.lines.shards()
    runs = text.lines.shards(_TOKENS_IN_RUN)
    kept = np.linspace(0, len(runs) - 1, len(runs) * most_tokens // text.tokens).astype(int)
    return [runs[number] for number in kept.tolist()]


def _read(text: SpooledText, runs: list[range]) -> TokenizedText:
    parts = list(map(text.read, runs))
    lengths = np.concatenate([lengths_of(part.bounds) for part in parts])
    return TokenizedText(text.types, np.concatenate([p.ids for p in parts]), bounds_of(lengths))


def _linked_tokens(
    links: SpooledLinks, runs: list[range], texts: tuple[TokenizedText, TokenizedText]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The source token and the target token of each link, counted through the whole sample."""
    parts = list(map(links.read, runs))
    counts = np.concatenate([lengths_of(part.bounds) for part in parts])
    sources, targets = (text.bounds[:-1].astype(np.int32).repeat(counts) for text in texts)
    sources += np.concatenate([part.source for part in parts])
    targets += np.concatenate([part.target for part in parts])
    return sources, targets
