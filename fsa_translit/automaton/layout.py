"""Laying the transducer out for the search kernels, to read one script."""

import numpy as np

from fsa_translit.automaton.alphabet import Alphabet, CodedWords, Ints
from fsa_translit.automaton.model import AutomatonModel, OriginModel
from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.automaton.search_kernels import SearchLayout, trace_histories
from fsa_translit.automaton.weighted import START


def lay_out(
    model: AutomatonModel, origin: OriginModel, alphabet: Alphabet, script: Script
) -> SearchLayout:
    """Group the states by their history in `script`, and the arcs by group and chunk."""
    joint = origin.transducer
    inputs = [getattr(step, script) for step in model.steps]
    outputs = step_texts(model, alphabet, OTHER_SCRIPT[script])
    chunks, chunk_of_step = np.unique(inputs, return_inverse=True)
    histories, spans, slots = np.zeros((3, len(joint.backoff_states)), np.int64)
    trace_histories(joint, step_texts(model, alphabet, script), histories, spans, slots)

    # As unsigned numbers, hashes are in the order of their slots.
    old_states = np.argsort(histories.view(np.uint64), kind="stable")
    new_states = np.argsort(old_states)
    first_state = _run_starts(histories[old_states])
    leaders = old_states[first_state[:-1]]
    groups = np.repeat(np.arange(len(leaders)), np.diff(first_state))[new_states]

    sources = np.repeat(np.arange(len(spans)), np.diff(joint.first_arc))
    keys = groups[sources] * len(chunks) + chunk_of_step[joint.labels]
    order = np.argsort(keys, kind="stable")
    first_arc = _run_starts(keys[order])
    block_groups, block_chunks = np.divmod(keys[order[first_arc[:-1]]], len(chunks))
    targets, backoffs = joint.targets, joint.backoff_states
    return SearchLayout(
        start=int(new_states[START]),
        histories=histories[leaders],
        first_group=np.searchsorted(slots[leaders], np.arange(len(slots) + 1)),
        first_state=first_state,
        first_block=np.searchsorted(block_groups, np.arange(len(leaders) + 1)),
        block_chunks=block_chunks,
        first_arc=first_arc,
        arcs=_table(
            new_states[sources], new_states[targets], spans[targets], joint.costs, joint.labels
        )[order],
        states=_table(new_states[backoffs], spans[backoffs], joint.backoff_costs)[old_states],
        steps=_table(*model.step_shapes.T, outputs.starts[:-1], outputs.starts[1:]),
        chunks=alphabet.trie(chunks.tolist()),
        outputs=outputs.codes,
        pattern_costs=origin.pattern_weights.costs,
        longest_span=int(spans.max()),
        longest_chunk=max(map(len, inputs)),
    )


def step_texts(model: AutomatonModel, alphabet: Alphabet, script: Script) -> CodedWords:
    """The side of each step that is in `script`. Only the last step of a word has `END`."""
    strings = [getattr(step, script) for step in model.steps]
    return CodedWords(alphabet.codes_of("".join(strings)), np.cumsum([0, *map(len, strings)]))


def _run_starts(values: Ints) -> Ints:
    """Where each run of equal values starts, and then their number."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))


def _table(*columns: Ints) -> Ints:
    return np.stack(columns, axis=1, dtype=np.uint32, casting="unsafe")
