"""Exact n-best search of the transducer.

A word is first composed with the automaton into a lattice, with nothing pruned, and each node gets
the cost of the cheapest way to it. A* then runs from the end of the word back to its start with
those costs as its heuristic, and follows only the cheapest path for each node and output, so the
spellings come out distinct and in order (Mohri and Riley 2002). The bonus of an attested spelling
is known only when it is whole; until then the search uses an upper bound on it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.compiled import kernel
from fsa_translit.alphabet import Ints, Trie, Words
from fsa_translit.automaton import COST_PER_NAT, ROOT, START, Automaton
from fsa_translit.rules import PLAIN

LEVEL_BITS = 6
MAX_LEVEL = (1 << LEVEL_BITS) - 1
COST_PER_LEVEL = COST_PER_NAT // 4
"""Bonuses are stored as levels."""

NO_SPELLING = 1 << 40
"""The cost at the ranks that a word has no spelling for."""

_UNREACHED = 1 << 30
_ITEM_BITS = 32
_BACKOFF = -1

# The columns of the scratch tables: lattice nodes, their incoming edges, and A* items.
_STATE, _BEST, _LAST_EDGE, _BACKOFF_NODE = range(4)
_SOURCE, _STEP, _COST, _PREVIOUS_EDGE = range(4)
_NODE, _SPENT, _HASH, _BOUND, _PARENT, _WRITTEN = range(6)


class Direction(NamedTuple):
    """The transducer set up to read one script. Its arcs are labelled by the chunks they read."""

    automaton: Automaton
    arc_steps: NDArray[np.uint16]
    reversed_chunks: Trie
    outputs: NDArray[np.uint8]
    """Step `s` writes `outputs[output_starts[s]:output_starts[s + 1]]`."""
    output_starts: NDArray[np.int64]
    step_shape: NDArray[np.int32]
    step_shapes: NDArray[np.int32]
    """The set of all the shapes that a step can stand for, of which `step_shape` is the usual."""
    pattern_costs: NDArray[np.int16]


class Attested(NamedTuple):
    """Bonuses for known words and pairs, found by hash: the words themselves are not stored."""

    entries: NDArray[np.uint32]
    """Sorted. Each is a fingerprint, with a level in its low bits."""
    bounds: NDArray[np.uint8]
    """By the hash of an ending, the highest level of any word that has it."""


class Scratch(NamedTuple):
    node_of_state: NDArray[np.int32]
    columns: NDArray[np.int32]
    nodes: NDArray[np.int32]
    edges: NDArray[np.int32]
    items: NDArray[np.int64]
    heap: NDArray[np.int64]
    visited: NDArray[np.int64]

    @classmethod
    def allocate(cls, states: int, longest_word: int, capacity: int) -> "Scratch":
        return cls(
            np.zeros(states, np.int32),
            np.zeros(longest_word + 2, np.int32),
            np.zeros((capacity, 4), np.int32),
            np.zeros((capacity, 4), np.int32),
            np.zeros((capacity, 6), np.int64),
            np.zeros(capacity, np.int64),
            np.zeros((capacity // 8, 2), np.int64),
        )


@kernel
def mix(hashed: int, value: int) -> int:
    """Extend a 64-bit hash."""
    return ((hashed ^ (hashed >> 29)) + value + 1) * 0x5851F42D4C957F2D


@kernel
def slot_of(hashed: int, size: int) -> int:
    return (((hashed >> 32) & 0xFFFFFFFF) * size) >> 32


@kernel
def fingerprint(hashed: int) -> int:
    return (mix(hashed, 0) >> 32) & 0xFFFFFFFF & ~MAX_LEVEL


@kernel
def hash_endings(words: Words, hashes: Ints) -> None:
    """Give each symbol the hash of its word from there to the end."""
    for word in range(len(words.starts) - 1):
        hashed = 0
        for i in range(words.starts[word + 1] - 1, words.starts[word] - 1, -1):
            hashed = mix(hashed, np.int64(words.codes[i]))
            hashes[i] = hashed


@kernel
def _level(entries: Ints, hashed: int) -> int:
    wanted = fingerprint(hashed)
    low, high = 0, len(entries)
    while low < high:
        middle = (low + high) >> 1
        if entries[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    if low < len(entries) and entries[low] - wanted <= MAX_LEVEL:
        return entries[low] - wanted
    return 0


@kernel
def _build_lattice(
    direction: Direction, word: Ints, rows: Ints, allowed: Ints, scratch: Scratch
) -> int:
    """Return the final node, or -1 if the scratch is too small. Node 0 is the first."""
    first_arc, labels, costs, targets, backoff_states, backoff_costs = direction.automaton
    children, chunks = direction.reversed_chunks
    arc_steps, pattern_costs = direction.arc_steps, direction.pattern_costs
    step_shape, step_shapes = direction.step_shape, direction.step_shapes
    node_of_state, columns, nodes, edges, _, _, _ = scratch
    nodes[0, _STATE], nodes[0, _BEST], nodes[0, _LAST_EDGE] = START, 0, -1
    node_count, edge_count, column = 1, 0, 0
    for end in range(len(word) + 1):
        # Column `end` holds the states in which the automaton can be after that many symbols.
        columns[end] = column
        branch = 0
        for start in range(end - 1, -1, -1):
            branch = children[branch, word[start]]
            if branch == 0 or (start < end - 1 and not allowed[start] & (1 << PLAIN)):
                break
            chunk = chunks[branch]
            if chunk < 0:
                continue
            row, shapes = rows[end - 1], allowed[end - 1]
            for source in range(columns[start], columns[start + 1]):
                arc, stop = first_arc[nodes[source, _STATE]], first_arc[nodes[source, _STATE] + 1]
                if edge_count + stop - arc >= len(edges):
                    return -1
                span = stop - arc
                while span > 1:
                    half = span >> 1
                    arc += half * (labels[arc + half - 1] < chunk)
                    span -= half
                while arc < stop and labels[arc] == chunk:
                    step, state = arc_steps[arc], targets[arc]
                    cost = costs[arc] + pattern_costs[row, step_shape[step]]
                    arc += 1
                    if not step_shapes[step] & shapes:
                        continue
                    node = node_of_state[state]
                    if not column <= node < node_count or nodes[node, _STATE] != state:
                        node = node_of_state[state] = node_count
                        nodes[node, _STATE], nodes[node, _BEST] = state, _UNREACHED
                        nodes[node, _LAST_EDGE] = -1
                        node_count += 1
                    if nodes[source, _BEST] + cost < nodes[node, _BEST]:
                        nodes[node, _BEST] = nodes[source, _BEST] + cost
                    edges[edge_count, _SOURCE], edges[edge_count, _STEP] = source, step
                    edges[edge_count, _COST] = cost
                    edges[edge_count, _PREVIOUS_EDGE] = nodes[node, _LAST_EDGE]
                    nodes[node, _LAST_EDGE] = edge_count
                    edge_count += 1
        source = column
        while source < node_count:
            nodes[source, _BACKOFF_NODE] = -1
            if nodes[source, _STATE] != ROOT:
                if edge_count + 1 >= len(edges):
                    return -1
                state = backoff_states[nodes[source, _STATE]]
                node = node_of_state[state]
                if not column <= node < node_count or nodes[node, _STATE] != state:
                    node = node_of_state[state] = node_count
                    nodes[node, _STATE], nodes[node, _BEST] = state, _UNREACHED
                    nodes[node, _LAST_EDGE] = -1
                    node_count += 1
                edges[edge_count, _SOURCE], edges[edge_count, _STEP] = source, _BACKOFF
                edges[edge_count, _COST] = backoff_costs[nodes[source, _STATE]]
                edges[edge_count, _PREVIOUS_EDGE] = nodes[node, _LAST_EDGE]
                nodes[node, _LAST_EDGE], nodes[source, _BACKOFF_NODE] = edge_count, node
                edge_count += 1
            source += 1
        for first in range(column, node_count):
            source = first
            while nodes[source, _BACKOFF_NODE] >= 0:
                node = nodes[source, _BACKOFF_NODE]
                cost = nodes[source, _BEST] + backoff_costs[nodes[source, _STATE]]
                if cost >= nodes[node, _BEST]:
                    break
                nodes[node, _BEST], source = cost, node
        column = node_count
    return node_count - 1  # Nothing follows the end of a word, so that column holds only the root.


@kernel
def _push(heap: Ints, size: int, key: int) -> None:
    while size > 0 and heap[(size - 1) >> 1] > key:
        heap[size] = heap[(size - 1) >> 1]
        size = (size - 1) >> 1
    heap[size] = key


@kernel
def _drop_first(heap: Ints, new_size: int) -> None:
    key, hole = heap[new_size], 0
    while 2 * hole + 1 < new_size:
        child = 2 * hole + 1
        child += heap[child + 1] < heap[child]
        if heap[child] >= key:
            break
        heap[hole], hole = heap[child], child
    heap[hole] = key


@kernel
def _best_spellings(
    direction: Direction,
    attested: Attested,
    word_hash: int,
    final_node: int,
    stamp: int,
    scratch: Scratch,
    costs: Ints,
    text: Ints,
    length: int,
) -> int:
    """Fill `costs`, and add the spellings to `text`. Return its new length, or -1 if out of room."""
    outputs, output_starts = direction.outputs, direction.output_starts
    entries, bounds = attested
    _, _, nodes, edges, items, heap, visited = scratch
    pair_bound = _level(entries, ~word_hash)
    items[0, _NODE], items[0, _SPENT], items[0, _HASH] = final_node, 0, 0
    items[0, _BOUND], items[0, _PARENT], items[0, _WRITTEN] = MAX_LEVEL, -1, _BACKOFF
    heap[0] = 0
    item_count, heap_size, visits, found = 1, 1, 0, 0
    while heap_size > 0 and found < len(costs):
        item, priority = heap[0] & ((1 << _ITEM_BITS) - 1), heap[0] >> _ITEM_BITS
        heap_size -= 1
        _drop_first(heap, heap_size)
        node, spent, hashed = items[item, _NODE], items[item, _SPENT], items[item, _HASH]
        bound = items[item, _BOUND]
        if node < 0:  # A whole spelling, with its true bonus.
            costs[found] = priority
            found += 1
            while item >= 0:
                step = items[item, _WRITTEN]
                if step != _BACKOFF:
                    for i in range(output_starts[step], output_starts[step + 1]):
                        if length == len(text):
                            return -1
                        text[length] = outputs[i]
                        length += 1
                item = items[item, _PARENT]
            continue

        key = mix(hashed, node)
        slot = slot_of(key, len(visited))
        while visited[slot, 0] == stamp and visited[slot, 1] != key:
            slot = slot + 1 if slot + 1 < len(visited) else 0
        if visited[slot, 0] == stamp:
            continue
        visited[slot, 0], visited[slot, 1] = stamp, key
        visits += 1
        if 2 * visits > len(visited):
            return -1

        if node == 0:
            level = _level(entries, hashed) if bound > 0 else 0
            if level > bound:  # Another word's fingerprint.
                level = 0
            if level > 0 and pair_bound > 0:
                pair_level = _level(entries, mix(word_hash, hashed))
                level += pair_level if pair_level <= pair_bound else 0
            items[item, _NODE] = -1
            _push(heap, heap_size, ((spent - level * COST_PER_LEVEL) << _ITEM_BITS) | item)
            heap_size += 1
        edge = nodes[node, _LAST_EDGE]
        while edge >= 0:
            if item_count == len(items):
                return -1
            source, step = edges[edge, _SOURCE], edges[edge, _STEP]
            new_hash, new_bound = hashed, bound
            if step != _BACKOFF:
                for i in range(output_starts[step + 1] - 1, output_starts[step] - 1, -1):
                    new_hash = mix(new_hash, np.int64(outputs[i]))
                if bound > 0:
                    level = np.int64(bounds[slot_of(new_hash, len(bounds))])
                    new_bound = level if level < bound else bound
            new_spent = spent + edges[edge, _COST]
            items[item_count, _NODE], items[item_count, _SPENT] = source, new_spent
            items[item_count, _HASH], items[item_count, _BOUND] = new_hash, new_bound
            items[item_count, _PARENT], items[item_count, _WRITTEN] = item, step
            hope = (new_bound + pair_bound) * COST_PER_LEVEL if new_bound > 0 else 0
            priority = new_spent + nodes[source, _BEST] - hope
            _push(heap, heap_size, (priority << _ITEM_BITS) | item_count)
            item_count += 1
            heap_size += 1
            edge = edges[edge, _PREVIOUS_EDGE]
    for rank in range(found, len(costs)):
        costs[rank] = NO_SPELLING
    return length


@kernel
def search(
    direction: Direction,
    attested: Attested,
    words: Words,
    hashes: Ints,
    rows: Ints,
    allowed: Ints,
    scratch: Scratch,
    costs: Ints,
    text: Ints,
) -> int:
    """Fill `costs` [word, rank], and write the spellings to `text` one after another.

    `hashes`, `rows` of pattern costs and `allowed` shapes have an entry for each symbol of `words`.
    Return the length of the text, or -1 if it or the scratch is too small.
    """
    length = np.int64(0)
    for word in range(len(costs)):
        start, stop = words.starts[word], words.starts[word + 1]
        final_node = _build_lattice(
            direction, words.codes[start:stop], rows[start:stop], allowed[start:stop], scratch
        )
        if final_node < 0:
            return -1
        length = _best_spellings(
            direction,
            attested,
            hashes[start],
            final_node,
            word + 1,
            scratch,
            costs[word],
            text,
            length,
        )
        if length < 0:
            return -1
    return length
