"""Learning the weights of the rules from name pairs and name frequencies."""

import logging
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.runtime.workers import Progress, no_progress
from bitext.storage.digests import hash_lines
from fsa_translit.automaton.alphabet import Alphabet, Ints
from fsa_translit.automaton.attested import NO_BONUSES, with_bonuses
from fsa_translit.automaton.model import AutomatonModel, OriginModel
from fsa_translit.automaton.pair_kernels import NO_PATH, path_costs
from fsa_translit.automaton.reranker_training import train_reranker
from fsa_translit.automaton.rules import Rules, Step, read_rules
from fsa_translit.automaton.shapes import Patterns
from fsa_translit.automaton.weighted import ROOT, Automaton, cost_of, estimate
from fsa_translit.names.files import NamePair
from fsa_translit.names.writing import RuleWriting, WordPair

_log = logging.getLogger(__name__)

ORDER = 5
MAX_ARCS = 200_000
_LETTER_ORDER, _LETTER_ARCS = 4, 12_000
_ALIGNMENT_ROUNDS = 4
_MIN_PAIRS_OF_AN_ORIGIN = 2_000


def train(
    pairs: Iterable[NamePair],
    frequencies: Mapping[str, float] | None = None,
    rules: Rules | None = None,
    progress: Progress = no_progress,
) -> AutomatonModel:
    """Learn a model of both directions.

    Args:
        pairs: Names in both scripts. With enough native and foreign ones, each origin gets its own
            transducer. If there are also enough people and places, the model gets a reranker.
        frequencies: The counts of further names, of either script.
        rules: The rule file. By default it is the shipped one.
        progress: Called as the work goes on.
    """
    rules, pairs, frequencies = rules or read_rules(), sorted(pairs), frequencies or {}
    writing = RuleWriting(rules)
    alphabet = writing.alphabet
    _, counts, variant_counts = writing.word_pairs(pairs)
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
    kept = np.union1d(taken[taken >= 0], np.flatnonzero(essential))
    labels = np.where(taken >= 0, np.searchsorted(kept, taken), -1)
    native = _native_pairs(word_pairs, pairs, writing)
    groups = [np.ones(len(word_pairs), bool)] if native is None else [~native, native]
    blank = AutomatonModel(
        rules=rules,
        steps=[steps[step] for step in kept],
        step_shapes=shapes[kept],
        origins=[],
        variant_costs=writing.variant_costs(variant_counts, len(word_pairs)),
        settings={"order": ORDER, "max_arcs": MAX_ARCS, "word_pairs": len(word_pairs)},
        inputs=digests_of(pairs, frequencies),
    )
    listed = writing.word_counts(frequencies)

    def model_without(unseen: Set[str]) -> AutomatonModel:
        """A model that has not seen these Arabic words. The reranker learns from its errors."""
        is_seen = np.array([arabic not in unseen for arabic, _ in word_pairs])
        chosen = [group & is_seen for group in groups]
        origins = [_origin_model(word_pairs, c, labels, shapes[kept, 0], writing) for c in chosen]
        own_pairs = [list(compress(word_pairs, c.tolist())) for c in chosen]
        seen = {pair: count for pair, count in counts.items() if pair[0] not in unseen}
        model = replace(blank, origins=origins)
        return with_bonuses(model, seen, own_pairs, listed, alphabet, for_pairs=not unseen)

    progress("weighing common names", 0, 1)
    model = model_without(set())
    if native is None:
        return model
    arabic_words = {arabic for arabic, _ in counts}
    reranker = train_reranker(pairs, arabic_words, model_without, writing, progress)
    return replace(model, reranker=reranker)


def _native_pairs(
    word_pairs: list[WordPair], pairs: Sequence[NamePair], writing: RuleWriting
) -> NDArray[np.bool_] | None:
    """Which pairs of words are native, or None if either origin has too few for a model."""
    marked = writing.word_pairs((pair for pair in pairs if pair.native), quiet=True)[1]
    native = np.array([pair in marked for pair in word_pairs])
    return native if min(native.sum(), (~native).sum()) >= _MIN_PAIRS_OF_AN_ORIGIN else None


def _origin_model(
    word_pairs: list[WordPair],
    chosen: NDArray[np.bool_],
    labels: Ints,
    usual_shapes: Ints,
    writing: RuleWriting,
) -> OriginModel:
    """Learn from the `chosen` pairs. `labels` has the step ending at each Arabic symbol, or -1."""
    alphabet = writing.alphabet
    labels = labels[np.repeat(chosen, [len(arabic) + 1 for arabic, _ in word_pairs])]
    arabic, latin = zip(*compress(word_pairs, chosen), strict=True)
    used = labels >= 0
    starts = np.append(0, np.cumsum(used))[alphabet.encode(arabic).starts]
    arcs = round(MAX_ARCS * chosen.mean() ** 0.5)
    return OriginModel(
        estimate(labels[used], starts, len(usual_shapes), ORDER, arcs),
        _letter_model(arabic, alphabet),
        _letter_model(latin, alphabet),
        Patterns(writing.rules).learn(arabic, np.where(used, usual_shapes[labels], -1)),
        NO_BONUSES,
        int(cost_of(chosen.mean())),
    )


def digests_of(pairs: Sequence[NamePair], frequencies: Mapping[str, float]) -> dict[str, str]:
    return {
        "pairs": hash_lines(
            f"{p.latin}\t{p.arabic}\t{p.weight:g}" + "\tnative" * p.native + p.name_class
            for p in pairs
        ),
        "frequencies": hash_lines(f"{n}\t{frequencies[n]:g}" for n in sorted(frequencies)),
    }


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
    pairs: list[WordPair],
    steps: list[Step],
    rarities: Ints,
    alphabet: Alphabet,
    progress: Progress,
) -> tuple[list[WordPair], Ints]:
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
