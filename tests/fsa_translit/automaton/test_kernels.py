"""The automaton and its kernels against slow, obvious versions."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext.errors import UserError
from fsa_translit.automaton import search as search_module
from fsa_translit.automaton.alphabet import Alphabet
from fsa_translit.automaton.pair_kernels import NO_PATH, path_costs, word_costs
from fsa_translit.automaton.rules import END, OTHER_SCRIPT
from fsa_translit.automaton.search import WordSearch
from fsa_translit.automaton.search_kernels import COST_PER_LEVEL, MAX_LEVEL, fingerprint, mix
from fsa_translit.automaton.shapes import Patterns, first_rows, pattern_rows
from fsa_translit.automaton.weighted import COST_PER_NAT, ROOT, START, estimate

LATIN = st.text("bpraeiu", min_size=1, max_size=5)


def arcs_of(automaton, state):
    return {
        int(automaton.labels[arc]): (int(automaton.costs[arc]), int(automaton.targets[arc]))
        for arc in range(automaton.first_arc[state], automaton.first_arc[state + 1])
    }


def backoff_chain(automaton, state):
    cost = 0
    yield state, cost
    while state != ROOT:
        cost += int(automaton.backoff_costs[state])
        state = int(automaton.backoff_states[state])
        yield state, cost


def follow(automaton, state, label):
    for shorter, backoff in backoff_chain(automaton, state):
        if arc := arcs_of(automaton, shorter).get(label):
            return backoff + arc[0], arc[1]
    raise AssertionError("the root has every label")


def bonus(model, word, spelling):
    def hashed(text):
        value = 0
        for code in Alphabet(model.rules).codes_of(text + END).tolist():
            value = mix(value, code)
        return value

    levels = {
        entry & ~MAX_LEVEL: entry & MAX_LEVEL
        for entry in model.origins[0].attested.entries.tolist()
    }
    keys = hashed(spelling), mix(hashed(word), hashed(spelling))
    return COST_PER_LEVEL * sum(levels.get(fingerprint(key), 0) for key in keys)


def every_spelling(model, word, script):
    """The cost of each spelling, from a table of all (position, state, output) triples."""
    text, patterns = word + END, model.origins[0].pattern_weights
    rows = [0] * len(text)
    if script == "arabic":
        rows = pattern_rows(Patterns(model.rules).of_all([word]), first_rows(patterns.patterns))
    columns = [{} for _ in range(len(text) + 1)]
    columns[0][START, ""] = 0
    for start in range(len(text)):
        for (state, output), spent in columns[start].items():
            for shorter, backoff in backoff_chain(model.origins[0].transducer, state):
                for label, (cost, target) in arcs_of(model.origins[0].transducer, shorter).items():
                    read = getattr(model.steps[label], script)
                    if text.startswith(read, start):
                        end = start + len(read)
                        key = target, output + getattr(model.steps[label], OTHER_SCRIPT[script])
                        cost += int(patterns.costs[rows[end - 1], model.step_shapes[label, 0]])
                        total = spent + backoff + cost
                        columns[end][key] = min(total, columns[end].get(key, math.inf))
    return {
        output[:-1]: cost - bonus(model, word, output[:-1])
        for (_, output), cost in columns[-1].items()
    }


def check_n_best(model, word, script, top):
    expected = every_spelling(model, word, script)
    (found,) = WordSearch(model, Alphabet(model.rules), script).best([word], top)
    assert [cost for cost, _ in found] == sorted(expected.values())[:top]
    assert all(expected[spelling] == cost for cost, spelling in found)
    assert len({spelling for _, spelling in found}) == len(found)


@pytest.mark.parametrize("word", ["بر", "بور", "برب", "ربي", "اي", "باي", "و"])
@pytest.mark.parametrize("top", [1, 30])
def test_n_best_to_latin_is_exact(tiny_model, word, top):
    assert tiny_model.origins[0].pattern_weights.costs.any()
    check_n_best(tiny_model, word, "arabic", top)


@given(LATIN, st.integers(1, 40))
def test_n_best_to_arabic_is_exact(tiny_model, word, top):
    check_n_best(tiny_model, word, "latin", top)


def test_search_grows_its_buffers(tiny_model, monkeypatch):
    search = WordSearch(tiny_model, Alphabet(tiny_model.rules), "arabic")
    words = ["بربر", "ريبار", "ب" * 20]
    expected = search.best(words, 20)
    monkeypatch.setattr(search_module, "_FIRST_CAPACITY", 16)
    assert search.best(words, 20) == expected
    monkeypatch.setattr(search_module, "_MAX_CAPACITY", 16)
    with pytest.raises(UserError, match="Ask for fewer"):
        search.best(words, 20)


def cheapest_path(model, arabic, latin, state=START):
    if not arabic and not latin:
        return 0
    costs = [NO_PATH]
    for label, step in enumerate(model.steps):
        if arabic.startswith(step.arabic) and latin.startswith(step.latin):
            cost, target = follow(model.origins[0].transducer, state, label)
            rest = arabic[len(step.arabic) :], latin[len(step.latin) :]
            costs.append(cost + cheapest_path(model, *rest, target))
    return min(costs)


@given(st.data())
def test_pair_costs_and_paths_are_the_cheapest(tiny_model, data):
    inner_steps = [step for step in tiny_model.steps if step.arabic != END]
    path = data.draw(st.lists(st.sampled_from(inner_steps), min_size=1, max_size=5))
    arabic, latin = map("".join, zip(*path, strict=True))
    latin = data.draw(st.just(latin) | LATIN)
    alphabet = Alphabet(tiny_model.rules)
    trie = alphabet.trie(["".join(step) for step in tiny_model.steps])
    taken = np.full(len(arabic) + 1, -1)
    words = alphabet.encode([arabic]), alphabet.encode([latin])
    (cost,) = path_costs(
        tiny_model.origins[0].transducer, trie, *words, np.zeros((1, 2), np.int64), taken
    )
    assert cost == cheapest_path(tiny_model, arabic + END, latin + END)
    if cost != NO_PATH:
        steps = [tiny_model.steps[label] for label in taken[taken >= 0]]
        assert list(map("".join, zip(*steps, strict=True))) == [arabic + END, latin + END]


@given(LATIN)
def test_word_costs_follow_the_arcs(tiny_model, word):
    words, costs = Alphabet(tiny_model.rules).encode([word]), np.empty(1, np.int64)
    word_costs(tiny_model.origins[0].latin_letters, words, costs)
    state, expected = START, 0
    for code in words.codes.tolist():
        cost, state = follow(tiny_model.origins[0].latin_letters, state, code)
        expected += cost
    assert costs[0] == expected


@given(
    st.lists(st.lists(st.integers(1, 3), max_size=6), min_size=1, max_size=20),
    st.integers(2, 5),
    st.integers(6, 80),
)
def test_every_state_sums_to_one_however_it_is_pruned(sequences, order, max_arcs):
    labels = np.array([label for sequence in sequences for label in (*sequence, 0)])
    starts = np.cumsum([0, *(len(sequence) + 1 for sequence in sequences)])
    automaton = estimate(labels, starts, 5, order, max_arcs)
    assert len(automaton.labels) <= max_arcs
    for state in range(len(automaton.backoff_states)):
        costs = np.array([follow(automaton, state, label)[0] for label in range(5)])
        assert np.exp(-costs / COST_PER_NAT).sum() == pytest.approx(1, abs=0.01)
