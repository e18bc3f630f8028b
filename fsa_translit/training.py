"""Learning the weights of the rules from name pairs and name frequencies."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bitext.errors import UserError
from bitext.folders import hash_lines
from bitext.shards import Progress, no_progress
from fsa_translit.alphabet import Alphabet, Ints
from fsa_translit.attested import attest_pairs, attest_words
from fsa_translit.automaton import ROOT, Automaton, cost_of, estimate
from fsa_translit.model import Model
from fsa_translit.name_files import NamePair
from fsa_translit.pair_kernels import NO_PATH
from fsa_translit.pair_scores import path_costs
from fsa_translit.particles import MAX_LETTERS, Splitter, Unit, variants_of
from fsa_translit.rules import OTHER_SCRIPT, Rules, Script, Step, read_rules
from fsa_translit.search import WordSearch
from fsa_translit.shapes import Patterns

_log = logging.getLogger(__name__)

ORDER = 5
MAX_ARCS = 200_000
_LETTER_ORDER, _LETTER_ARCS = 4, 12_000
_ALIGNMENT_ROUNDS = 4
_MIN_PAIR_COUNT = 2
_VARIANT_PRIOR = 10.0

_WordPair = tuple[str, str]
"""Arabic letters, then Latin letters."""


def train(
    pairs: Iterable[NamePair],
    frequencies: Mapping[str, float] | None = None,
    rules: Rules | None = None,
    progress: Progress = no_progress,
) -> Model:
    """Learn a model of both directions. `frequencies` counts names of either script."""
    rules, pairs, frequencies = rules or read_rules(), sorted(pairs), frequencies or {}
    alphabet = Alphabet(rules)
    reader = _Reader(rules, alphabet)
    counts, variant_counts = reader.word_pairs(pairs)
    steps, shapes, rarities, essential = _candidate_steps(rules)
    word_pairs, taken = _align(list(counts), steps, rarities, alphabet, progress)
    if not word_pairs:
        raise UserError(
            "the rules can spell none of these pairs. Each must be one name, in both scripts"
        )
    _log.info(
        "learned from %d pairs of words; left out %d that the rules cannot spell",
        len(word_pairs),
        len(counts) - len(word_pairs),
    )
    arabic, latin = zip(*word_pairs, strict=True)
    used = taken >= 0
    kept = np.union1d(taken[used], np.flatnonzero(essential))
    starts = np.append(0, np.cumsum(used))[alphabet.encode(arabic).starts]
    word_counts = reader.word_counts(frequencies)
    common = {pair: counts[pair] for pair in word_pairs if counts[pair] >= _MIN_PAIR_COUNT}
    for (arabic_word, latin_word), count in counts.items():
        word_counts[latin_word] += count
        # The rules guess Arabic spelling well, so a bonus for a rare word only misleads them.
        if (arabic_word, latin_word) in common:
            word_counts[arabic_word] += count
    model = Model(
        rules=rules,
        steps=[steps[step] for step in kept],
        step_shapes=shapes[kept],
        transducer=estimate(np.searchsorted(kept, taken[used]), starts, len(kept), ORDER, MAX_ARCS),
        arabic_letters=_letter_model(arabic, alphabet),
        latin_letters=_letter_model(latin, alphabet),
        pattern_weights=Patterns(rules).learn(arabic, np.where(used, shapes[taken, 0], -1)),
        variant_costs=_variant_costs(rules, variant_counts, len(word_pairs)),
        attested=attest_words(word_counts, alphabet),
        settings={"order": ORDER, "max_arcs": MAX_ARCS, "word_pairs": len(word_pairs)},
        inputs={
            "pairs": hash_lines(f"{p.latin}\t{p.arabic}\t{p.weight:g}" for p in pairs),
            "frequencies": hash_lines(f"{n}\t{frequencies[n]:g}" for n in sorted(frequencies)),
        },
    )
    return _with_pair_bonuses(model, common, alphabet, progress)


def _with_pair_bonuses(
    model: Model, counts: dict[_WordPair, float], alphabet: Alphabet, progress: Progress
) -> Model:
    entries = [model.attested.entries]
    for done, script in enumerate(OTHER_SCRIPT):
        progress("weighing common names", done, len(OTHER_SCRIPT))
        directed = counts if script == "arabic" else {(la, ar): n for (ar, la), n in counts.items()}
        entries.append(attest_pairs(directed, WordSearch(model, alphabet, script), alphabet))
    return replace(model, attested=model.attested._replace(entries=np.sort(np.hstack(entries))))


class _Reader:
    """Turns names into the bare words that the transducer is trained on."""

    def __init__(self, rules: Rules, alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self._splitters = {script: Splitter(rules, script) for script in OTHER_SCRIPT}
        self._variants = variants_of(rules)

    def _units(self, name: str, script: Script) -> list[Unit]:
        parts = self._splitters[script].split(self._alphabet.normalise(name, script))
        return [part for part in parts if isinstance(part, Unit)]

    def word_pairs(self, pairs: Iterable[NamePair]) -> tuple[dict[_WordPair, float], Counter[int]]:
        """Count the pairs of stems, and the distinct pairs that use each variant of a particle."""
        counts: dict[_WordPair, float] = defaultdict(float)
        uses: set[tuple[int, _WordPair]] = set()
        uneven = 0
        for pair in pairs:
            arabic, latin = self._units(pair.arabic, "arabic"), self._units(pair.latin, "latin")
            if len(arabic) != len(latin):
                uneven += 1
                continue
            for units in zip(arabic, latin, strict=True):
                variant, arabic_word, latin_word = self._stems(*units)
                words = (
                    self._alphabet.letters_of(arabic_word, "arabic"),
                    self._alphabet.letters_of(latin_word, "latin"),
                )
                if all(0 < len(word) <= MAX_LETTERS for word in words):
                    counts[words] += pair.weight
                if variant is not None:
                    uses.add((variant, words))
        if uneven:
            _log.info("left out %d pairs whose sides differ in their number of words", uneven)
        return counts, Counter(variant for variant, _ in uses)

    def _stems(self, arabic: Unit, latin: Unit) -> tuple[int | None, str, str]:
        """The variant of the particle that two units share, if any, and what is left of them."""
        for variant in arabic.variants:
            if variant in latin.variants:
                return variant, arabic.stem, latin.stem
        for variant in arabic.variants:
            particle, spelling = self._variants[variant]
            # Albert and Ilyas keep the consonant of what looks like the article.
            if not spelling and latin.text[1:2] != particle.latin[0][1:2]:
                return variant, arabic.stem, latin.text
        return None, arabic.text, latin.text

    def word_counts(self, frequencies: Mapping[str, float]) -> defaultdict[str, float]:
        counts: defaultdict[str, float] = defaultdict(float)
        for name in sorted(frequencies):
            for script in OTHER_SCRIPT:
                for unit in self._units(name, script):
                    if word := self._alphabet.letters_of(unit.stem, script):
                        counts[word] += frequencies[name]
        return counts


def _candidate_steps(rules: Rules) -> tuple[list[Step], Ints, Ints, Ints]:
    """The distinct steps, sorted, with their shapes, their rarity, and which are essential."""
    merged: dict[Step, tuple[int, int, int, bool]] = {}
    for step, shape, rarity, essential in rules.derivations():
        usual, shapes, least, needed = merged.get(step, (shape, 0, rarity, False))
        merged[step] = (usual, shapes | 1 << shape, min(least, rarity), needed or essential)
    if len(merged) > np.iinfo(np.uint16).max:
        raise UserError(f"the rules allow {len(merged):,} steps, but at most 65,535 fit in a model")
    steps = sorted(merged)
    table = np.array([merged[step] for step in steps], np.int32)
    return steps, table[:, :2], table[:, 2], table[:, 3]


def _align(
    pairs: list[_WordPair],
    steps: list[Step],
    rarities: Ints,
    alphabet: Alphabet,
    progress: Progress,
) -> tuple[list[_WordPair], Ints]:
    """Viterbi training of steps without context, starting from their order in the rule file.

    Return the pairs that have a path, and for each of their Arabic symbols the step that ends
    there, or -1.
    """
    trie = alphabet.trie(["".join(step) for step in steps])
    arabic, latin = (alphabet.encode(pair[side] for pair in pairs) for side in (0, 1))
    numbers = np.repeat(np.arange(len(pairs)), 2).reshape(-1, 2)
    prior = 1 / (1.0 + rarities) ** 2
    weights = prior
    for done in range(_ALIGNMENT_ROUNDS):
        progress("aligning letters", done, _ALIGNMENT_ROUNDS)
        taken = np.full(len(arabic.codes), -1)
        costs = path_costs(_without_context(weights), trie, arabic, latin, numbers, taken)
        weights = prior + np.bincount(taken[taken >= 0], minlength=len(steps))
    spelled = costs != NO_PATH
    kept = [pair for pair, has_path in zip(pairs, spelled, strict=True) if has_path]
    return kept, taken[np.repeat(spelled, np.diff(arabic.starts))]


def _without_context(weights: Ints) -> Automaton:
    return Automaton(
        first_arc=np.array([0, len(weights), len(weights)], np.int32),
        labels=np.arange(len(weights), dtype=np.uint16),
        costs=cost_of(weights / weights.sum()).astype(np.uint16),
        targets=np.full(len(weights), ROOT, np.int32),
        backoff_states=np.full(2, ROOT, np.int32),
        backoff_costs=np.zeros(2, np.uint16),
    )


def _letter_model(words: Sequence[str], alphabet: Alphabet) -> Automaton:
    return estimate(*alphabet.encode(words), alphabet.size, _LETTER_ORDER, _LETTER_ARCS)


def _variant_costs(rules: Rules, counts: Counter[int], word_pairs: int) -> Ints:
    """Each variant's share of all words. Where pairs are few, the file's order decides."""
    priors = [_VARIANT_PRIOR / rank for p in rules.particles for rank in range(1, len(p.latin) + 1)]
    weights = np.array([prior + counts[variant] for variant, prior in enumerate(priors)])
    return cost_of(weights / (word_pairs + weights.sum()))
