"""Leaving out of a span the clitics that are written on its first word but are not part of it."""

from aligner.projection.linked import LinkedPair
from aligner.projection.place_scores import rules
from aligner.projection.placing import Phrase
from bitext.languages import ARABIC
from bitext.segmenter import Kind, Segments

_SURE = 0.5


def own_start(phrase: Phrase, pair: LinkedPair, only_conjunctions: bool = False) -> int:
    """Count the characters before a placed phrase really begins: one in وبغداد, for Baghdad."""
    assert phrase.place is not None
    token = phrase.place[0]
    word = pair.target.tokens[token]
    if word.isascii() or not pair.batch.languages[1].is_arabic:
        return 0
    tokens = pair.batch.target.tokens
    number = int(tokens.ids[tokens.bounds[pair.line] + token])
    if not (
        length := _proclitics_length(word, pair.batch.target_segments, number, only_conjunctions)
    ):
        return 0
    sources = pair.linked_to(token, _SURE)
    inside = [i for i in sources if i in phrase.tokens]
    if (
        len(inside) == len(sources) > 1
        and phrase.first in inside
        and pair.source.tokens[phrase.first].islower()
    ):
        return 0  # In "in Baghdad" the phrase's own first word is the clitic.
    # The segmenter sees no context, and may cut a name such as وليد. The source's spelling tells.
    names = [pair.source.tokens[i] for i in inside if not pair.source.tokens[i].isupper()]
    initials = rules()["initials"].get(word[length - 1], "").upper()
    if word[length] != word[length - 1] and any(name[0] in initials for name in names):
        is_translated = len(inside) < len(sources) and len(phrase.tokens) > 1
        return length if is_translated else length - 1
    return length


def _proclitics_length(word: str, segments: Segments, number: int, only_conjunctions: bool) -> int:
    """`word` is the token with this `number` among the `segments`."""
    rows = slice(segments.bounds[number], segments.bounds[number + 1])
    kinds, starts = segments.kind[rows].tolist(), segments.start[rows].tolist()
    wanted = (Kind.CONJUNCTION,) if only_conjunctions else (Kind.CONJUNCTION, Kind.PREPOSITION)
    count = next((n for n, kind in enumerate(kinds) if kind not in wanted), 0)
    if not count or kinds[count] == Kind.PRONOUN:
        return 0
    # A word may have lost a letter to its preposition, as in للقاهرة. The rest is then no word.
    if ARABIC.fold(ARABIC.clean(word[starts[count]])) != ARABIC.fold(
        segments.forms_of(number)[count][0]
    ):
        count -= 1
    return starts[count]
