"""Train the shipped classifier of `clean`.

    python -m experiments.models.cleaning_classifier DATA WORK

It sees many small corpora, drawn from the parts of the training text that may train shipped models
and from a word list, and spoiled by a program. They differ in size, in how freely they translate
and punctuate, and in whether the shipped word model may be used. So the network learns what the
features are worth when the dictionary is poor, as it is for other languages.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray

from aligner.sentences.cleaning.classifier import CLASSES, SHIPPED, Classifier
from aligner.sentences.cleaning.features import Floats
from aligner.sentences.cleaning.judging import describe_pairs
from aligner.sentences.cleaning.sides import Side
from bitext.languages import ARABIC, ENGLISH
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import TokenizedText
from experiments.common import data_and_work, table, training_parts
from experiments.models.cleaning_noise import PARTIAL_KINDS, Pair, spoil

PARTS = {"geneval": 4, "xquad": 3, "tico19": 4, "mintaka": 1, "tatoeba": 3, "wiktionary": 1}
SIZES = [6, 12, 30, 60, 100, 300, 300, 600, 600, 1200, 3000]
CORPORA, EPOCHS, BATCH, WIDTHS = 420, 16, 256, (48, 24)
CLASS_OF = {"clean": 0, "random": 1, "shifted": 1, "cut": 2, "padded": 3}
UNKNOWN_ENGLISH = replace(ENGLISH, code="und")


def main() -> None:
    data, work = data_and_work(__doc__)
    cache = work / "examples.npz"
    if not cache.exists():
        parts, random = read_parts(data), Random(0)
        features, labels = zip(*(examples(parts, random) for _ in range(CORPORA)), strict=True)
        np.savez(cache, features=np.concatenate(features), labels=np.concatenate(labels))
    train(**np.load(cache)).save(SHIPPED)


def read_parts(data: Path) -> dict[str, list[Pair]]:
    english, arabic = training_parts(data, "en"), training_parts(data, "ar")
    parts = {name: list(zip(english[name], arabic[name], strict=True)) for name in english}
    parts["wiktionary"] = [(row[0], row[1]) for row in table(data / "lexicons/wiktionary.tsv.gz")]
    Random(0).shuffle(parts["wiktionary"])
    return parts


def examples(parts: dict[str, list[Pair]], random: Random) -> tuple[Floats, NDArray[np.int64]]:
    """The features and classes of one corpus."""
    size, pairs = random.choice(SIZES), list[Pair]()
    names = random.choices(list(PARTS), list(PARTS.values()), k=random.randint(1, 3))
    for name in names:
        first = random.randrange(max(len(parts[name]) - size // len(names), 1))
        pairs += parts[name][first : first + size // len(names)]
    pairs = loosened(pairs, random)
    order = random.choice([1, -1])
    spoiled = spoil(
        [(a, b) if order == 1 else (b, a) for a, b in pairs],
        random.uniform(0.1, 0.5),
        random,
        PARTIAL_KINDS,
    )
    *sides, kinds = zip(*spoiled, strict=True)
    languages = ENGLISH if random.random() < 0.6 else UNKNOWN_ENGLISH, ARABIC
    source, target = map(Side, map(TokenizedText.from_lines, sides[::order]), languages)
    features = describe_pairs(source, target, np.ones(len(kinds), bool), Workers(1))
    return features.sides, np.array([CLASS_OF[kind] for kind in kinds])


def loosened(pairs: Sequence[Pair], random: Random) -> list[Pair]:
    """The pairs as freer translators might have written them. They are still translations."""
    freedom = random.choice([0.05, 0.15, 0.25, 0.35])
    unstopped = random.choice([0.01, 0.01, 0.03, 0.1, 0.4, 1])
    joined = random.choice([0.02, 0.05, 0.2])
    bare_sides = random.choice([[0], [1], [1], [0, 1]])
    vocabulary = [[word for pair in pairs for word in pair[side].split()] for side in (0, 1)]
    result: list[Pair] = []
    for pair in pairs:
        sides = list(pair)
        if result and random.random() < joined:
            sides = [_joined(*both, random) for both in zip(result.pop(), sides, strict=True)]
        side = random.randrange(2)
        sides[side] = _reworded(
            sides[side], random.uniform(0, 2 * freedom), vocabulary[side], random
        )
        if random.random() < unstopped:
            for side in bare_sides:
                sides[side] = sides[side].rstrip(".?!؟ ") or sides[side]
        result.append((sides[0], sides[1]))
    return result


def _joined(first: str, second: str, random: Random) -> str:
    return f"{re.sub('[.]$', ',', first) if random.random() < 0.4 else first} {second}"


def _reworded(line: str, share: float, vocabulary: Sequence[str], random: Random) -> str:
    """Some words are replaced, left out or added, and a clause may move to the front."""
    *words, last = line.split() or [""]
    changed = []
    for word in words:
        count = random.choice([0, 1, 1, 1, 2]) if random.random() < share else None
        changed += (
            [word]
            if count is None
            else [w.strip(".?؟") for w in random.choices(vocabulary, k=count)]
        )
    stem = last.rstrip('.?!؟"')
    changed.append(stem)
    if len(changed) > 5 and random.random() < share:
        cut = random.randrange(1, len(changed))
        changed = changed[cut:] + changed[:cut]
    return " ".join(changed) + last[len(stem) :]


def train(features: Floats, labels: NDArray[np.int64]) -> Classifier:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    sizes = [features[0].size, *WIDTHS, len(CLASSES)]
    layers = [torch.nn.Linear(*shape) for shape in zip(sizes, sizes[1:], strict=False)]
    activated = [part for layer in layers[:-1] for part in (layer, torch.nn.ReLU())]
    network = torch.nn.Sequential(*activated, layers[-1])
    inputs, classes = torch.from_numpy(features), torch.from_numpy(labels)
    # With the classes' shares added in training, what the network itself gives are likelihoods.
    prior = torch.log(torch.bincount(classes) / len(classes))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    steps = EPOCHS * -(-len(classes) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(classes)).split(BATCH):
            both = network(inputs[batch].flatten(1)) + network(inputs[batch].flip(1).flatten(1))
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(both / 2 + prior, classes[batch]).backward()
            optimizer.step()
            schedule.step()
    weights = (torch.cat([layer.weight.T, layer.bias[None]]).detach().numpy() for layer in layers)
    return Classifier(list(weights))


if __name__ == "__main__":
    main()
