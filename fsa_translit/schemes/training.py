"""Learning the vowelling step from words that are romanised to ALA-LC."""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from bitext.errors import UserError
from fsa_translit.names.files import NamePair
from fsa_translit.schemes.kernels import BeamBuffers, train_epoch
from fsa_translit.schemes.readings import (
    ARTICLE,
    HAMZAS,
    LABELS,
    MAQSURA,
    PREFIXES,
    SILENT,
    possible_labels,
)
from fsa_translit.schemes.speller import read_scheme_file
from fsa_translit.schemes.vowelling import (
    ENDS_PREFIX,
    LEAST_BEAM,
    TEMPLATES,
    Labelling,
    Voweller,
    describe,
    keys_of,
    numbers_of,
)

_log = logging.getLogger(__name__)

_WEIGHTS, _EPOCHS, _RATE = 1 << 20, 4, 0.15
_AS_WRITTEN = str.maketrans({"ā": "aA", "ī": "iy", "ū": "uw", "á": "aY", "ʹ": ""})
"""Long vowels as Arabic writes them: a short vowel and a letter."""
_CHARACTER_OF = {label: chr(ord("A") + number) for number, label in enumerate(LABELS)}
_PREFIX_LABELS = "".join(_CHARACTER_OF[label] for label in (*PREFIXES, ARTICLE))


def train_voweller(pairs: Iterable[NamePair], seed: int = 0) -> Voweller:
    """Learn from single words. Of a word's romanisations, the one with most weight counts."""
    letters = read_scheme_file("ala-lc")["letters"]
    words: dict[str, Labelling] = {}
    weights: dict[str, float] = {}
    unread = 0
    for latin, arabic, weight, *_ in sorted(pairs, key=lambda pair: (-pair.weight, pair)):
        if arabic not in words:
            written = unicodedata.normalize("NFC", latin.lower()).translate(_AS_WRITTEN)
            written = written.replace("lil-", "li-l-")
            if labelling := _labelling(arabic, 0, written, letters, opens_stem=True):
                words[arabic], weights[arabic] = labelling, weight
            unread += not labelling
    if not words:
        raise UserError("none of these pairs is an Arabic word with its ALA-LC romanisation")
    _log.info("learning from %d words; left out %d that ALA-LC does not give", len(words), unread)

    votes = _lexicon_votes(words, weights)

    def without_own_vote(word: str, key: str) -> Labelling | None:
        """In use the model meets words that the lexicon lacks, so it must in training."""
        return next((labels for voter, labels in votes.get(key, ()) if voter != word), None)

    described = describe(list(words), without_own_vote)
    labels = np.array(numbers_of("".join(words.values())))
    table, squares = np.zeros(_WEIGHTS, np.float32), np.ones(_WEIGHTS, np.float32)
    buffers = BeamBuffers.allocate(described, len(TEMPLATES), beam=1)
    random = np.random.default_rng(seed)
    for _ in range(_EPOCHS):
        order = random.permutation(len(words))
        train_epoch(
            described, labels, order, TEMPLATES, ENDS_PREFIX, _RATE, table, squares, buffers
        )
    # The exceptions must be those of the weights as they are saved.
    scale = np.abs(table).max() / np.iinfo(np.int8).max
    lexicon = {key: voters[0][1] for key, voters in votes.items()}
    model = Voweller(np.rint(table / scale) * scale, lexicon, {})
    found = model.labellings(list(words), LEAST_BEAM)
    wrong = (word for word, ranked in zip(words, found, strict=True) if ranked[0][1] != words[word])
    return replace(model, exceptions={word: words[word] for word in wrong})


def _lexicon_votes(
    words: Mapping[str, Labelling], weights: Mapping[str, float]
) -> dict[str, list[tuple[str, Labelling]]]:
    """For each key, the words that have it and their labels. The likeliest labels come first."""
    voters: defaultdict[str, list[tuple[str, Labelling]]] = defaultdict(list)
    for word, labelling in words.items():
        labels = labelling.lstrip(_PREFIX_LABELS)
        for key in keys_of(word[len(word) - len(labels) :]):
            voters[key].append((word, labels[: len(key.rstrip("-"))]))
    for listed in voters.values():
        if len(listed) > 2:
            totals: Counter[Labelling] = Counter()
            for word, labels in listed:
                totals[labels] += int(weights[word]).bit_length()
            listed.sort(key=lambda voter: -totals[voter[1]])  # noqa: B023
    return voters


def _labelling(
    word: str, place: int, written: str, letters: Mapping[str, str], opens_stem: bool
) -> Labelling | None:
    """Labels for the letters from `place` on that give the rest of a romanisation, if any do."""
    if place == len(word):
        return None if written else ""
    for label in possible_labels(word, place):
        for form in _forms(word[place], label, letters, opens_stem):
            if written.startswith(form):
                opens = label in (*PREFIXES, ARTICLE)
                rest = _labelling(word, place + 1, written[len(form) :], letters, opens)
                if rest is not None and (opens_stem or not opens):
                    return _CHARACTER_OF[label] + rest
    return None


def _forms(letter: str, label: str, letters: Mapping[str, str], opens_stem: bool) -> list[str]:
    """How ALA-LC may write a letter with a label, where long vowels are as Arabic writes them."""
    vowel = label.lstrip("~ء").replace("ā", "aA")
    if label == ARTICLE:
        return ["a"] if letter == "ا" else ["l-"]
    if label in (SILENT, MAQSURA):
        return [""] if label == SILENT else ["Y"]
    if label in PREFIXES:
        return [letters[letter] + label]
    if letter == "آ":
        return ["aA" if opens_stem else "ʼaA"]
    if letter == "ة":
        return ["tan"] if label else ["h", "t"]
    if opens_stem and (letter in HAMZAS or letter == "ا"):
        return [vowel] if vowel and label[0] not in "~ء" else []
    if letter == "ا":
        return [f"ʼ{vowel}"] if label.startswith("ء") else [] if label else ["A"]
    doubled = 1 + label.startswith("~")
    if letter == "ى":
        return ["y" * doubled + vowel, *([] if label else ["Y", "A", ""])]
    return [("ʼ" if letter in HAMZAS else letters.get(letter, "?")) * doubled + vowel]
