"""The memory that judging a corpus takes, and the threads that fit in a budget."""

import numpy as np

from aligner.corpus.turning import Texts
from bitext.languages.scripts import UNKNOWN, script_named, script_of
from bitext.runtime.memory_budget import MIB
from bitext.runtime.workers import Workers, thread_count
from bitext.text.code_points import CharacterTable

RESTING_BYTES = 250 * MIB
"""What the program, the word model and the language identifier take."""

# These bound the peaks of news, parliament, Chinese, single words, figures and made-up words.
_BYTES_PER_SEGMENT, _BYTES_PER_PAIR = 75, 450
_BYTES_PER_DISTINCT_CHARACTER = 75  # For each character of each distinct token.
_GROWTH_WITH_THREADS = 2.4  # When several threads work on one part.

# The line feed after a token stands for its word.
_IS_A_SEGMENT = CharacterTable(
    lambda c: not c.isalpha() or script_named(script_of(c) or UNKNOWN).unspaced
)


def bytes_to_judge(texts: Texts) -> int:
    """Estimate what one thread needs to judge a part, beside `RESTING_BYTES`."""
    total = _BYTES_PER_PAIR * len(texts[0])
    for text in texts:
        types = text.type_array
        segments = np.add.reduceat(_IS_A_SEGMENT[types.codes], types.bounds[:-1])
        total += _BYTES_PER_SEGMENT * int(segments.take(text.ids).sum())
        total += _BYTES_PER_DISTINCT_CHARACTER * len(types.codes)
    return total


def share_threads(workers: Workers, parts: int, part_bytes: int) -> tuple[Workers, int]:
    """Give workers for the parts that fit in memory at once, and the threads within each part."""
    outer = workers.within_memory(RESTING_BYTES, part_bytes)
    at_once = min(thread_count(outer.threads), parts)
    has_room = RESTING_BYTES + at_once * _GROWTH_WITH_THREADS * part_bytes <= workers.budget
    return outer, thread_count(workers.threads) // at_once if has_room else 1
