"""Exact n-best search of the transducer.

A backward pass, with nothing pruned, gives each state at each position of the word the cost of the
cheapest way to finish. A* then runs forward with those costs as its heuristic, and follows only the
cheapest path for each position, state and output, so the spellings come out distinct and in order
(Mohri and Riley 2002). The bonus of an attested spelling is known only when it is whole; until then
the search uses an upper bound on it.

The backward pass is quick because of the layout. A state stands for the last few steps, and its
*history* is what those steps read. The states that can be active at a position are those whose
history ends there. So states are grouped by history, and the arcs that leave a group on one chunk
of input lie together as a block: the pass scans a few blocks and looks up no single state.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.kernels.wrapping import wrapping_add, wrapping_multiply
from fsa_translit.automaton.alphabet import CodedWords, Ints, Trie, widen
from fsa_translit.automaton.rules import PLAIN
from fsa_translit.automaton.weighted import COST_PER_NAT, START, Automaton

MAX_LEVEL = 63
COST_PER_LEVEL = COST_PER_NAT // 4
"""Bonuses are stored as levels."""

MAX_ATTESTED_LETTERS = 14
"""Longer words get no bonus. Bounds that collide mislead the search more with every letter."""

ANY_SPELLING = 0
"""Stands for a spelling's hash in the entry that bounds the bonuses of all a word's pairs."""

NO_SPELLING = 1 << 40
"""The cost at the ranks that a word has no spelling for."""

NO_STEP = -1

# Numba tests every signed index for being negative, which costs much in the inner loops.
_index = cast(Callable[[Any], int], np.uint64)

_BEGINNING = 255  # The symbol before a word.
_UNREACHED = 1 << 30
# A heap key is a priority above an item's number, inverted so that of equals the newest comes
# first. Otherwise ties would be searched breadth first, in exponential time.
_ITEM_BITS = 32
_ITEM_MASK = (1 << _ITEM_BITS) - 1
_WHOLE = -1
_DONE, _OUT_OF_ROOM, _LIMIT_TOO_LOW = range(3)

# The columns of the tables of arcs, states, steps and A* items.
_SOURCE, _TARGET, _TARGET_SPAN, _COST, _STEP = range(5)
_BACKOFF, _BACKOFF_SPAN, _BACKOFF_COST = range(3)
_SHAPE, _SHAPES, _OUTPUT_START, _OUTPUT_STOP = range(4)
_POSITION, _STATE, _SPAN, _SPENT, _HASH, _BOUND, _PARENT, _WRITTEN = range(8)


class SearchLayout(NamedTuple):
    """The transducer laid out to read one script. A state's *span* is its history's length."""

    start: int
    histories: NDArray[np.int64]
    """The hash of each group's history, sorted by `slot_of`."""
    first_group: NDArray[np.int64]
    """By slot. This and the other `first_` arrays end with the total."""
    first_state: NDArray[np.int64]
    first_block: NDArray[np.int64]
    """These two are by group."""
    block_chunks: NDArray[np.int64]
    first_arc: NDArray[np.int64]
    """These two are by block. A group's blocks are sorted by chunk, and their arcs by source."""
    arcs: NDArray[np.uint32]
    states: NDArray[np.uint32]
    steps: NDArray[np.uint32]
    chunks: Trie
    outputs: NDArray[np.uint8]
    pattern_costs: NDArray[np.int16]
    longest_span: int
    longest_chunk: int


class Bonuses(NamedTuple):
    """Bonuses for known words and pairs, found by hash: the words themselves are not stored."""

    entries: NDArray[np.uint32]
    """Sorted. Each is a fingerprint, with a level in its low bits."""
    bounds: NDArray[np.uint8]
    """By the hash of a prefix, the highest level of any word that has it."""


class Queries(NamedTuple):
    """The words to spell. The last three arrays have an entry for each of their symbols."""

    words: CodedWords
    tops: NDArray[np.int64]
    """How many spellings each word needs."""
    margins: NDArray[np.int64]
    """How far past its cheapest path a word is searched at first. This affects only the speed."""
    hashes: NDArray[np.int64]
    pattern_rows: NDArray[np.int64]
    allowed_shapes: NDArray[np.int32]


class Paths(NamedTuple):
    """The spellings that the search finds, by word and rank."""

    costs: NDArray[np.int64]
    hashes: NDArray[np.int64]
    steps: NDArray[np.int32]
    """[word, rank, position]: the step that ends at that symbol of the word, or `NO_STEP`."""

    @classmethod
    def allocate(cls, words: int, top: int, longest_word: int) -> "Paths":
        return cls(
            np.full((words, top), NO_SPELLING),
            np.zeros((words, top), np.int64),
            np.full((words, top, longest_word), NO_STEP, np.int32),
        )


class SearchBuffers(NamedTuple):
    """The kernels' working arrays."""

    groups: NDArray[np.int64]
    offsets: NDArray[np.int64]
    """[position, span]: added to a state, its place in `to_finish`."""
    blocks: NDArray[np.int64]
    """[position, span, chunk length - 1]: the block that reads it, or -1."""
    to_finish: NDArray[np.int32]
    items: NDArray[np.int64]
    heap: NDArray[np.int64]
    visited: NDArray[np.int64]

    @classmethod
    def allocate(cls, layout: SearchLayout, longest_word: int, capacity: int) -> "SearchBuffers":
        grid = (longest_word + 1, layout.longest_span + 1)
        return cls(
            np.empty(grid, np.int64),
            np.empty(grid, np.int64),
            np.empty((*grid, layout.longest_chunk), np.int64),
            np.empty(capacity, np.int32),
            np.empty((capacity, _WRITTEN + 1), np.int64),
            np.empty(capacity, np.int64),
            np.zeros((capacity // 8, 2), np.int64),
        )


@kernel
def mix(hashed: int, value: int) -> int:
    """Extend a 64-bit hash."""
    return wrapping_multiply(
        wrapping_add(wrapping_add(hashed ^ (hashed >> 29), value), 1), 0x5851F42D4C957F2D
    )


@kernel
def slot_of(hashed: int, size: int) -> int:
    return (((hashed >> 32) & 0xFFFFFFFF) * size) >> 32


@kernel
def fingerprint(hashed: int) -> int:
    return (mix(hashed, widen(0)) >> 32) & 0xFFFFFFFF & ~MAX_LEVEL


def prefix_hashes(words: CodedWords) -> NDArray[np.int64]:
    """For each symbol, the hash of its word up to there."""
    hashes = np.empty(len(words.codes), np.int64)
    _hash_prefixes(words, hashes)
    return hashes


@kernel
def _hash_prefixes(words: CodedWords, hashes: Ints) -> None:
    for word in range(len(words.starts) - 1):
        hashed = widen(0)
        for i in range(words.starts[word], words.starts[word + 1]):
            hashed = hashes[i] = mix(hashed, widen(words.codes[i]))


@kernel
def trace_histories(
    automaton: Automaton, inputs: CodedWords, histories: Ints, spans: Ints, slots: Ints
) -> None:
    """Fill the zeroed arrays for each state. `inputs` has what each step reads."""
    histories[START], spans[START] = mix(widen(0), widen(_BEGINNING)), 1
    # Shorter states come first, so the first arc into a state is from its own prefix.
    for state in range(len(spans)):
        slots[state] = slot_of(histories[state], len(slots))
        for arc in range(automaton.first_arc[state], automaton.first_arc[state + 1]):
            target, step = automaton.targets[arc], automaton.labels[arc]
            if target > START and spans[target] == 0:
                histories[target], spans[target] = histories[state], spans[state]
                for i in range(inputs.starts[step], inputs.starts[step + 1]):
                    histories[target] = mix(histories[target], widen(inputs.codes[i]))
                    spans[target] += 1


@kernel
def level_of(entries: Ints, hashed: int) -> int:
    """The level of a word's or a pair's bonus, which is 0 if it has none."""
    wanted = fingerprint(hashed)
    low, size = 0, len(entries)
    while size > 1:
        low += (size >> 1) * (entries[low + (size >> 1) - 1] < wanted)
        size -= size >> 1
    return entries[low] - wanted if 0 <= entries[low] - wanted <= MAX_LEVEL else 0


@kernel
def find_paired(entries: Ints, word_hashes: Ints, is_paired: NDArray[np.bool_]) -> None:
    """Mark the words that have a bonus for some spelling of their own."""
    for word in range(len(word_hashes)):
        is_paired[word] = level_of(entries, mix(word_hashes[word], widen(ANY_SPELLING))) > 0


@kernel
def _find_groups(layout: SearchLayout, word: Ints, groups: Ints) -> None:
    """Fill `groups` [position, span] with the group whose history ends there, or -1."""
    histories, first_group = layout.histories, layout.first_group
    for position in range(len(word) + 1):
        groups[position, 0] = 0  # The root's history is empty, and its hash is 0.
        for span in range(1, groups.shape[1]):
            groups[position, span] = -1
    for start in range(-1, len(word)):
        hashed = widen(0)
        for span in range(1, groups.shape[1]):
            position = start + span
            if position >= len(word):
                break
            hashed = mix(hashed, widen(word[position - 1] if position > 0 else _BEGINNING))
            slot = slot_of(hashed, len(first_group) - 1)
            for group in range(first_group[slot], first_group[slot + 1]):
                if histories[group] == hashed:
                    groups[position, span] = group


@kernel
def _cost_backward(
    layout: SearchLayout, word: Ints, rows: Ints, allowed: Ints, buffers: SearchBuffers
) -> bool:
    """Fill the buffers' `offsets`, `blocks` and `to_finish`. Return False if out of room."""
    first_state, first_block = layout.first_state, layout.first_block
    block_chunks, first_arc = layout.block_chunks, layout.first_arc
    arcs, states, steps = layout.arcs, layout.states, layout.steps
    (children, chunk_of_branch), pattern_costs = layout.chunks, layout.pattern_costs
    groups, offsets, blocks, to_finish, _, _, _ = buffers
    used = 0
    for position in range(len(word), -1, -1):
        for span in range(groups.shape[1]):
            group = groups[position, span]
            if group < 0:
                continue
            offset = offsets[position, span] = used - first_state[group]
            used = offset + first_state[group + 1]
            if used > len(to_finish):
                return False
            if span == 0:
                to_finish[used - 1] = 0 if position == len(word) else _UNREACHED
            else:
                for state in range(first_state[group], first_state[group + 1]):
                    backoff = states[_index(state)]
                    shorter = _index(offsets[position, backoff[_BACKOFF_SPAN]] + backoff[_BACKOFF])
                    to_finish[_index(offset + state)] = backoff[_BACKOFF_COST] + to_finish[shorter]

            for length in range(blocks.shape[2]):
                blocks[position, span, length] = -1
            branch = 0
            for last in range(position, len(word)):
                branch = children[branch, word[last]]
                # A chunk cannot pass over a letter whose marks call for a vowel or for doubling.
                if branch == 0 or (last > position and not allowed[last - 1] & (1 << PLAIN)):
                    break
                block, size = first_block[group], first_block[group + 1] - first_block[group]
                chunk = chunk_of_branch[branch]
                while size > 1:
                    block += (size >> 1) * (block_chunks[block + (size >> 1) - 1] < chunk)
                    size -= size >> 1
                if block_chunks[block] != chunk:
                    continue
                blocks[position, span, last - position] = block
                of_shapes, shapes, ahead = (
                    pattern_costs[rows[last]],
                    allowed[last],
                    offsets[last + 1],
                )
                for arc in range(_index(first_arc[block]), _index(first_arc[block + 1])):
                    step, source = arcs[arc, _STEP], _index(offset + arcs[arc, _SOURCE])
                    if steps[step, _SHAPES] & shapes:
                        target = _index(ahead[arcs[arc, _TARGET_SPAN]] + arcs[arc, _TARGET])
                        cost = arcs[arc, _COST] + of_shapes[steps[step, _SHAPE]] + to_finish[target]
                        to_finish[source] = cost if cost < to_finish[source] else to_finish[source]
    return True


@kernel
def _push(heap: Ints, size: int, key: int) -> None:
    while size > 0 and heap[_index((size - 1) >> 1)] > key:
        heap[_index(size)] = heap[_index((size - 1) >> 1)]
        size = (size - 1) >> 1
    heap[size] = key


@kernel
def _drop_first(heap: Ints, new_size: int) -> None:
    key, hole = heap[new_size], 0
    while 2 * hole + 1 < new_size:
        child = 2 * hole + 1
        child += heap[_index(child + 1)] < heap[_index(child)]
        if heap[_index(child)] >= key:
            break
        heap[_index(hole)], hole = heap[_index(child)], child
    heap[hole] = key


@kernel
def _is_first_visit(visited: Ints, stamp: int, key: int) -> bool:
    slot = slot_of(key, len(visited))
    while visited[slot, 0] == stamp:
        if visited[slot, 1] == key:
            return False
        slot = slot + 1 if slot + 1 < len(visited) else 0
    visited[slot, 0], visited[slot, 1] = stamp, key
    return True


@kernel
def _trace(items: Ints, item: int, steps: Ints) -> None:
    """Write the steps of a whole item's path, each at the last symbol that it reads."""
    position = len(steps)
    for i in range(position):
        steps[i] = NO_STEP
    while item > 0:
        if items[item, _WRITTEN] != NO_STEP:
            steps[position - 1] = items[item, _WRITTEN]
        item = items[item, _PARENT]
        position = items[item, _POSITION]


@kernel
def _best_spellings(
    layout: SearchLayout,
    attested: Bonuses,
    word_hash: int,
    rows: Ints,
    allowed: Ints,
    buffers: SearchBuffers,
    margin: int,
    stamp: int,
    costs: Ints,
    hashes: Ints,
    paths: Ints,
) -> int:
    """Fill one word's `costs`, `hashes` and `paths`, and return `_DONE` or `_OUT_OF_ROOM`.

    Paths that must cost `margin` more than the cheapest one without a bonus are not queued. If that
    leaves too few spellings, return `_LIMIT_TOO_LOW`. `stamp` tells this call's visits from others.
    """
    arcs, states, steps = layout.arcs, layout.states, layout.steps
    first_arc, outputs = layout.first_arc, layout.outputs
    pattern_costs, (entries, bounds) = layout.pattern_costs, attested
    _, offsets, blocks, to_finish, items, heap, visited = buffers
    pair_bound = level_of(entries, mix(word_hash, widen(ANY_SPELLING)))
    first_bound = MAX_LEVEL if len(rows) - 1 <= MAX_ATTESTED_LETTERS else 0
    limit = to_finish[offsets[0, 1] + layout.start] + margin
    items[0, _POSITION], items[0, _STATE], items[0, _SPAN] = 0, layout.start, 1
    items[0, _SPENT], items[0, _HASH], items[0, _BOUND] = 0, 0, first_bound
    items[0, _PARENT], items[0, _WRITTEN], heap[0] = -1, NO_STEP, _ITEM_MASK
    item_count = heap_size = widen(1)
    visits, found, cut = 0, 0, False
    while heap_size > 0 and found < len(costs):
        item, priority = ~heap[0] & _ITEM_MASK, heap[0] >> _ITEM_BITS
        heap_size -= 1
        _drop_first(heap, heap_size)
        position, state, span = items[item, _POSITION], items[item, _STATE], items[item, _SPAN]
        spent, hashed, bound = items[item, _SPENT], items[item, _HASH], items[item, _BOUND]
        if position == _WHOLE:
            costs[found], hashes[found] = priority, hashed
            _trace(items, item, paths[found, : len(rows)])
            found += 1
            continue
        if not _is_first_visit(visited, stamp, mix(mix(hashed, state), position)):
            continue
        visits += 1
        if 2 * visits > len(visited):
            return _OUT_OF_ROOM

        if position == len(rows):  # Queue the spelling again with its true bonus.
            level = level_of(entries, hashed) if bound > 0 else 0
            level = level if level <= bound else 0  # Or it is another word's fingerprint.
            if level > 0 and pair_bound > 0:
                pair_level = level_of(entries, mix(word_hash, hashed))
                level += pair_level if pair_level <= pair_bound else 0
            priority = spent - level * COST_PER_LEVEL
            if priority > limit:
                cut = True
                continue
            items[item, _POSITION] = _WHOLE
            _push(heap, heap_size, (priority << _ITEM_BITS) | (_ITEM_MASK - item))
            heap_size += 1
            continue

        hope = (bound + pair_bound) * COST_PER_LEVEL if bound > 0 else 0
        for advance in range(blocks.shape[2] + 1):
            reached = position + advance
            if advance == 0:  # The backoff arc, which reads and writes nothing.
                arc, stop = 0, widen(span > 0)
            else:
                block = blocks[position, span, advance - 1]
                if block < 0:
                    continue
                arc, stop = first_arc[block], first_arc[block + 1]
                size = stop - arc
                while size > 1:
                    arc += (size >> 1) * (arcs[arc + (size >> 1) - 1, _SOURCE] < state)
                    size -= size >> 1
            of_shapes, shapes = pattern_costs[rows[reached - 1]], allowed[reached - 1]
            ahead = offsets[reached]
            while arc < stop and (advance == 0 or arcs[_index(arc), _SOURCE] == state):
                if advance == 0:
                    target, target_span = states[state, _BACKOFF], states[state, _BACKOFF_SPAN]
                    step, cost = widen(NO_STEP), widen(states[state, _BACKOFF_COST])
                else:
                    taken = arcs[_index(arc)]
                    target, target_span = taken[_TARGET], taken[_TARGET_SPAN]
                    step = widen(taken[_STEP])
                    cost = taken[_COST] + of_shapes[steps[_index(step), _SHAPE]]
                arc += 1
                if advance > 0 and not steps[_index(step), _SHAPES] & shapes:
                    continue
                total = spent + cost + to_finish[_index(ahead[target_span] + target)]
                if total - hope > limit:
                    cut = True
                    continue
                new_hash, new_bound = hashed, bound
                if advance > 0:
                    for i in range(steps[step, _OUTPUT_START], steps[step, _OUTPUT_STOP]):
                        new_hash = mix(new_hash, widen(outputs[i]))
                        # At every letter, so that paths with the same output have the same bound.
                        if new_bound > 0:
                            level = widen(bounds[_index(slot_of(new_hash, len(bounds)))])
                            new_bound = level if level < new_bound else new_bound
                total -= (new_bound + pair_bound) * COST_PER_LEVEL if new_bound > 0 else 0
                if total > limit:
                    cut = True
                    continue
                if item_count == len(items):
                    return _OUT_OF_ROOM
                new = _index(item_count)
                items[new, _POSITION], items[new, _STATE] = reached, target
                items[new, _SPAN], items[new, _SPENT] = target_span, spent + cost
                items[new, _HASH], items[new, _BOUND] = new_hash, new_bound
                items[new, _PARENT], items[new, _WRITTEN] = item, step
                _push(heap, heap_size, (total << _ITEM_BITS) | (_ITEM_MASK - item_count))
                item_count += 1
                heap_size += 1
    return _LIMIT_TOO_LOW if cut and found < len(costs) else _DONE


@kernel
def search(
    layout: SearchLayout, attested: Bonuses, queries: Queries, buffers: SearchBuffers, found: Paths
) -> bool:
    """Fill `found` with each word's cheapest spellings. Return False if out of room."""
    words, stamp = queries.words, widen(0)
    for number, top in enumerate(queries.tops):
        if top == 0:
            continue
        start, stop = words.starts[number], words.starts[number + 1]
        rows, allowed = queries.pattern_rows[start:stop], queries.allowed_shapes[start:stop]
        _find_groups(layout, words.codes[start:stop], buffers.groups)
        if not _cost_backward(layout, words.codes[start:stop], rows, allowed, buffers):
            return False
        margin, outcome = queries.margins[number], _LIMIT_TOO_LOW
        while outcome == _LIMIT_TOO_LOW:
            stamp += 1
            outcome = _best_spellings(
                layout,
                attested,
                queries.hashes[stop - 1],
                rows,
                allowed,
                buffers,
                margin,
                stamp,
                found.costs[number, :top],
                found.hashes[number],
                found.steps[number],
            )
            margin = margin + margin // 4 + 2 * COST_PER_NAT
        if outcome == _OUT_OF_ROOM:
            return False
    return True
