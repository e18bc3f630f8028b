"""Telling a word's own capital from one that it owes to a heading or the start of a sentence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.mining.terms.grammar import Role, Roles, are_among
from aligner.mining.terms.readings import LemmaReadings
from aligner.mining.terms.runs import Flags, Ints, WordRuns
from bitext.languages.scripts import ranges_of
from bitext.text.code_points import Trait
from bitext.text.vocabulary import bounds_of, lengths_of

_BEFORE_A_CAPITAL = tuple('.!?:"“‘«•*>)-–—')
_FAMILIAR = 5  # General text has a well-known name at least this often.
_HEADING_SHARE = 0.8  # A heading has a capital on at least this share of its content words.


class Capitals(NamedTuple):
    """What is known of the case of each running word."""

    lowered: Flags  # A term has it in lower case.
    guessed: Flags  # Its place would have given it a capital anyway.
    in_name: Flags
    unsure: Flags  # Only its tag says that it is a name.


def read_capitals(
    readings: LemmaReadings,
    reading: Ints,
    role: Roles,
    proper: Flags,
    named: Flags,
    bounds: NDArray[np.int64],
) -> Capitals:
    """Decide the case of running words, laid out as in `TermWords`.

    `proper` marks proper nouns, and `named` the words of people, places and organisations.
    """
    ranges = ranges_of(readings.language.writing.letters)
    if all(first.upper() == first.lower() for first, _ in ranges):
        return Capitals(*np.zeros((4, len(role)), bool))
    title = readings.is_title[reading]
    upper = readings.is_upper[reading] & ~title
    content = role <= Role.WORD
    capital = (readings.forms.traits.first & Trait.UPPER > 0)[reading] & content

    edges, sizes = bounds.astype(np.int32), lengths_of(bounds)
    lines = WordRuns(edges[:-1], edges[1:])
    most = _HEADING_SHARE * lines.total(content)
    in_heading = (lines.total(capital) >= most).repeat(sizes)
    shouted = upper & (lines.total(upper & content) >= np.maximum(most, 2)).repeat(sizes)
    opens = np.roll(
        are_among(readings.forms, _BEFORE_A_CAPITAL)[reading] & (role != Role.HYPHEN), 1
    )
    words_before = bounds_of(role < Role.COMMA)
    opens |= words_before[:-1] == words_before[bounds[:-1]].repeat(sizes)
    guessed = (title & (opens | in_heading)) | shouted

    small, large = (counts[reading] for counts in readings.general_counts)
    is_familiar = ((large > small) & (large >= _FAMILIAR)) | readings.listed("calendar")[reading]
    is_name = np.where(small + large > 0, large > small, proper) | is_familiar
    is_name |= in_heading & named & (np.roll(named & capital, 1) | np.roll(named & capital, -1))
    for _ in range(3):  # United opens a name if Nations follows.
        is_name |= np.roll(capital & (is_name | ~guessed), -1) & (role <= Role.ADJECTIVE)
    lowered = (guessed & ~is_name) | (title & ~content)
    in_name = capital & ~lowered
    unsure = in_name & guessed & ~is_familiar & ~np.roll(in_name & ~guessed, -1)
    return Capitals(lowered, guessed, in_name, unsure)
