"""The segmenter's compiled loops. Callers allocate the results."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.intrinsics import pick
from bitext.kernels.wrapping import unsigned_shift, wrapping_add, wrapping_multiply
from bitext.segmenter.segments import Kind

Array = NDArray[Any]
Index = Any
"""A 64-bit integer. Kernels write np.int64(0), since each literal would compile a callee anew."""

# Classes of character, as bits.
SPACE, ARABIC, LETTER, DIGIT, MARK, SYMBOL = 1, 2, 4, 8, 16, 32

# Columns of an affix table. The first three are pairs: a start in the pool, and a length.
MATCH, FREE, OUTPUT = 0, 2, 4  # what the word must have; what the stem regains; the clitics' forms
REMOVED = 6  # letters taken off the word
NAME, GROUP = 7, 8  # features: which clitics; the innermost one's kind, or the stem's new ending
EXCLUSIVE = 9  # a prefix and a suffix that both have this never meet
WHOLE = 10  # the affix may be (prefix) or must be (suffix) all that is left of the word
STEM_KIND, PARTS, MOST_PARTS = 11, 12, 3
PART_KIND, PART_END, AFFIX_COLUMNS = 13, 13 + MOST_PARTS, 13 + 2 * MOST_PARTS

# What is known about one cut. Features are combinations of these.
FACTS = (
    *("prefix", "prefix_group", "suffix", "suffix_group", "stem", "length", "shape"),
    *("first", "second", "third", "last", "penult", "antepenult"),
    *("bare", "definite", "contexts", "possessed", "listed"),
    *("less_last", "less_two_last", "less_first", "less_both"),
)
_PREFIX, _SUFFIX, _STEM, _FIRST, _LAST, _COUNTS, _TRIMMED = map(
    FACTS.index, ("prefix", "suffix", "stem", "first", "last", "bare", "less_last")
)
# Fields of an entry in the stem table, as shifts.
BARE, DEFINITE, CONTEXTS, POSSESSED, LISTED = 0, 3, 5, 8, 10

_NUMBER, _PUNCTUATION = int(Kind.NUMBER), int(Kind.PUNCTUATION)
_MIXER = 0x2545F4914F6CDD1D


@kernel
def find_pieces(
    codes: Array,
    classes: Array,
    forced_end: Array,
    repeating: Array,
    start: Array,
    end: Array,
    content: Array,
) -> int:
    """Cut where the class changes, and round each symbol. A `forced_end` overrules both."""
    count = at = 0
    while at < len(codes):
        first, seen = at, classes[at]
        at += 1
        if seen == SPACE:
            continue
        if forced_end[first]:
            while at < forced_end[first]:
                seen |= classes[at]
                at += 1
        else:
            goes_on = MARK | (LETTER | DIGIT if seen & (LETTER | DIGIT) else seen & ARABIC)
            repeats = False
            for symbol in range(len(repeating)):
                repeats |= repeating[symbol] == codes[first]
            while not forced_end[at] and (
                classes[at] & goes_on or (repeats and codes[at] == codes[first])
            ):
                seen |= classes[at]
                at += 1
        start[count], end[count], content[count] = first, at, seen
        count += 1
    return count


@kernel
def _same(left: Array, left_start: Index, right: Array, right_start: Index, length: Index) -> bool:
    at = 0
    while at < length and left[left_start + at] == right[right_start + at]:
        at += 1
    return bool(at == length)


@kernel
def _copy(source: Array, start: Index, length: Index, target: Array, at: Index) -> Index:
    for offset in range(length):
        target[at + offset] = source[start + offset]
    return at + length


@kernel
def _hash(letters: Array, start: Index, end: Index) -> int:
    """A 32-bit hash of `letters[start:end]`. Saved models depend on its values."""
    state = 1
    for at in range(start, end):
        state = wrapping_multiply(wrapping_add(state, letters[at]), _MIXER)
        state ^= unsigned_shift(state, 29)
    return unsigned_shift(wrapping_multiply(state, _MIXER), 32)


@lean_kernel
def _look_up(key: Index, buckets: Array, keys: Array, entries: Array) -> int:
    """`keys` ends with some that are the greatest possible. Few buckets need the loop."""
    at = buckets[np.uint64(key >> 16)]
    at += (
        np.int64(keys[np.uint64(at)] < key)
        + (keys[np.uint64(at + 1)] < key)
        + (keys[np.uint64(at + 2)] < key)
    )
    while keys[np.uint64(at)] < key:
        at += 1
    return pick(keys[np.uint64(at)] == key, entries[np.uint64(at)], 0)


@kernel
def look_up(wanted: Array, buckets: Array, keys: Array, entries: Array, found: Array) -> None:
    for at in range(len(wanted)):
        found[at] = _look_up(np.int64(wanted[at]), buckets, keys, entries)


@kernel
def hash_words(letters: Array, bounds: Array, keys: Array) -> None:
    for word in range(len(keys)):
        keys[word] = _hash(letters, bounds[word], bounds[word + 1] - 1)


@kernel
def list_cuts(
    codes: Array,
    start: Array,
    end: Array,
    prefixes: Array,
    suffixes: Array,
    pool: Array,
    by_first_letter: Array,
    by_last_letter: Array,
    cuts: Array,
) -> int:
    """Write (word, prefix, suffix) for every way to cut each word, and return their number."""
    count = 0
    for word in range(len(start)):
        first, last = start[word], end[word]
        first_cut = count
        for i in range(by_first_letter.shape[1]):
            p = by_first_letter[codes[first] & 0xFF, i]
            if p < 0:
                break
            size = prefixes[p, MATCH + 1]
            if size > last - first or not _same(codes, first, pool, prefixes[p, MATCH], size):
                continue
            rest = last - first - prefixes[p, REMOVED]
            if rest == 0 and prefixes[p, WHOLE]:
                cuts[first_cut, 0], cuts[first_cut, 1], cuts[first_cut, 2] = word, p, 0
                count = first_cut + 1
                break
            for j in range(by_last_letter.shape[1]):
                s = by_last_letter[codes[last - 1] & 0xFF, j]
                if s < 0 or (prefixes[p, EXCLUSIVE] and suffixes[s, EXCLUSIVE]):
                    break
                size = suffixes[s, REMOVED]
                if size > rest or not _same(codes, last - size, pool, suffixes[s, MATCH], size):
                    continue
                stem = prefixes[p, FREE + 1] + rest - size + suffixes[s, FREE + 1]
                if rest == size if suffixes[s, WHOLE] else (rest > size and stem > 1) or p + s == 0:
                    cuts[count, 0], cuts[count, 1], cuts[count, 2] = word, p, s
                    count += 1
    return count


@kernel
def describe_cuts(
    codes: Array,
    start: Array,
    end: Array,
    cuts: Array,
    prefixes: Array,
    suffixes: Array,
    pool: Array,
    alphabet: Array,
    buckets: Array,
    keys: Array,
    entries: Array,
    stem: Array,
    facts: Array,
) -> None:
    """Write each cut's `FACTS`. `alphabet[low byte]` is a letter's fold and its sign in a shape."""
    for cut in range(len(cuts)):
        word, p, s = cuts[cut, 0], cuts[cut, 1], cuts[cut, 2]
        first = start[word] + prefixes[p, REMOVED]
        n = _copy(pool, prefixes[p, FREE], prefixes[p, FREE + 1], stem, np.int64(0))
        n = _copy(codes, first, end[word] - suffixes[s, REMOVED] - first, stem, n)
        n = _copy(pool, suffixes[s, FREE], suffixes[s, FREE + 1], stem, n)
        for at in range(3):
            facts[cut, _FIRST + at] = stem[at] if at < n else 0
            facts[cut, _LAST + at] = stem[n - 1 - at] if at < n else 0
        shape = 0
        for at in range(n):
            shape = wrapping_add(wrapping_multiply(shape, 31), alphabet[stem[at] & 0xFF, 1])
            stem[at] = alphabet[stem[at] & 0xFF, 0]
        zero, one = np.int64(0), np.int64(1)
        key = _hash(stem, zero, n)
        entry = _look_up(key, buckets, keys, entries)
        facts[cut, _PREFIX] = prefixes[p, NAME]
        facts[cut, _PREFIX + 1] = prefixes[p, GROUP]
        facts[cut, _SUFFIX] = suffixes[s, NAME]
        facts[cut, _SUFFIX + 1] = suffixes[s, GROUP]
        facts[cut, _STEM] = key
        facts[cut, _STEM + 1] = n if n < 9 else 9
        facts[cut, _STEM + 2] = shape
        facts[cut, _COUNTS] = entry >> BARE & 7
        facts[cut, _COUNTS + 1] = entry >> DEFINITE & 3
        facts[cut, _COUNTS + 2] = entry >> CONTEXTS & 7
        facts[cut, _COUNTS + 3] = entry >> POSSESSED & 3
        facts[cut, _COUNTS + 4] = entry >> LISTED
        # A stem may be new only by its inflection, so look also at what is left without its edges.
        for at in range(4):
            left, right = (one if at > 1 else zero), n - (1, 2, 0, 2)[at]
            entry = 0
            if right - left > 1:
                entry = _look_up(_hash(stem, left, right), buckets, keys, entries)
            facts[cut, _TRIMMED + at] = (entry >> LISTED) * 4 + (entry >> CONTEXTS & 7) // 2


@kernel
def hash_features(facts: Array, templates: Array, bits: int, features: Array) -> None:
    for row in range(len(facts)):
        for t in range(len(templates)):
            state = wrapping_multiply(t + 1, _MIXER)
            for slot in range(templates.shape[1]):
                if templates[t, slot] < 0:
                    break
                fact = facts[row, templates[t, slot]]
                state = wrapping_multiply(state ^ (state >> 29) ^ fact, _MIXER)
            features[row, t] = (state >> 32) & ((1 << bits) - 1)


@kernel
def choose(features: Array, groups: Array, weights: Array, best: Array) -> None:
    """Find the row of each group with the highest score. The earlier row wins a tie."""
    top = 0
    for row in range(len(groups)):
        score = 0
        for t in range(features.shape[1]):
            score += weights[features[row, t]]
        if row == 0 or groups[row] != groups[row - 1] or score > top:
            top, best[groups[row]] = score, row


@kernel
def write_rows(
    codes: Array,
    start: Array,
    end: Array,
    content: Array,
    chosen: Array,
    prefixes: Array,
    suffixes: Array,
    pool: Array,
    edges: Array,
    kinds: Array,
    text: Array,
) -> tuple[int, int]:
    """Write each row's start and end in `codes`, its kind, and its form and a newline in `text`.

    Returns the number of rows and the length of the text.
    """
    row, size = 0, np.int64(0)
    for piece in range(len(start)):
        p, s = chosen[piece, 0], chosen[piece, 1]
        first, last = start[piece], end[piece]
        for part in range(prefixes[p, PARTS]):
            edges[0, row], kinds[row] = first, prefixes[p, PART_KIND + part]
            first = edges[1, row] = start[piece] + prefixes[p, PART_END + part]
            row += 1
        size = _copy(pool, prefixes[p, OUTPUT], prefixes[p, OUTPUT + 1], text, size)
        if first == last:
            continue
        size = _copy(pool, prefixes[p, FREE], prefixes[p, FREE + 1], text, size)
        size = _copy(codes, first, last - suffixes[s, REMOVED] - first, text, size)
        size = _copy(pool, suffixes[s, FREE], suffixes[s, FREE + 1], text, size)
        size = _copy(pool, suffixes[s, OUTPUT], suffixes[s, OUTPUT + 1], text, size)
        edges[0, row], edges[1, row] = first, last - suffixes[s, PART_END]
        if content[piece] & (ARABIC | LETTER):
            kinds[row] = suffixes[s, STEM_KIND]
        else:
            kinds[row] = _NUMBER if content[piece] & DIGIT else _PUNCTUATION
        row += 1
        if s:
            edges[0, row], edges[1, row] = edges[1, row - 1], last
            kinds[row] = suffixes[s, PART_KIND]
            row += 1
    return row, int(size)
