"""Finding the runs of words that are terms, and the runs that face them.

This is phrase extraction (Och and Ney 2004), with the links of content words alone and with only
those phrases that have the shape of a term.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.mining.terms.grammar import Role, role_mask
from aligner.mining.terms.runs import NO_PLACE, Flags, Ints, WordRuns
from aligner.mining.terms.words import TermWords
from bitext.text.vocabulary import run_sums

PROBABILITY_UNIT = 2**12
"""Probabilities are summed as whole multiples of its inverse, so their order does not matter."""

_LONGEST = 8  # In words, of which a hyphen is one.
_LONGEST_UNTAGGED = 3
_MOST_PER_WORD, _MOST_CHARACTERS_PER_WORD = 4, 10
_NEGATION_REACH = 3
_MOST_UNLINKED = 1
_SURE_LINK = 0.95

_ENDS_A_TERM = role_mask(*list(Role)[: Role.PARTICLE + 1])
_NEVER_INSIDE = role_mask(Role.COMMA, Role.BREAK)
_ONLY_IN_COMPOUNDS = role_mask(Role.FUNCTION, Role.NUMBER, Role.NEGATION)
_ONLY_OPENS = role_mask(Role.VERB, Role.QUANTIFIER)
_NOMINAL = role_mask(Role.NOUN, Role.ADJECTIVE)
_QUALIFIES = role_mask(Role.ADJECTIVE, Role.ADVERB, Role.PARTICIPLE)


class WordLinks(NamedTuple):
    source: Ints
    target: Ints
    probability: NDArray[np.float32]
    from_lexicon: Flags

    def take(self, which: Flags) -> "WordLinks":
        return WordLinks(*(column[which] for column in self))  # type: ignore[arg-type]


class FacingRuns(NamedTuple):
    """Source terms, each with a run of target words that may be its translation.

    A term has several rows where words beside the linked ones may belong to the translation.
    """

    term: Ints  # An index into the source's terms.
    target: WordRuns
    probability: Ints  # The mean over the term's linked words, in `PROBABILITY_UNIT`s.
    complete: Flags  # Every content word on both sides is linked.
    from_lexicon: Flags

    def take(self, which: Flags | NDArray[np.integer]) -> "FacingRuns":
        columns = (column[which] for column in self[2:])
        return FacingRuns(self.term[which], self.target.take(which), *columns)  # type: ignore[arg-type]


def source_terms(words: TermWords, function_words: bool) -> WordRuns:
    """List the runs of words that have the shape of a term. None cuts a hyphenated word."""
    role = words.role
    glued = (role == Role.HYPHEN) | (role == Role.PARTICLE)
    glued_left, glued_right = np.roll(role == Role.HYPHEN, 1), np.roll(glued, -1)
    passable = ~_NEVER_INSIDE[role] & (~_ONLY_IN_COMPOUNDS[role] | glued_left | glued_right)
    closes = _ENDS_A_TERM[role] & ~glued_right
    first = np.flatnonzero((words.is_content | (passable & glued_right)) & ~glued_left)
    goes_on = passable & (~_ONLY_OPENS[role] | glued_left | glued_right)
    found = []
    for length in range(1, 1 + (_LONGEST if words.is_tagged else _LONGEST_UNTAGGED)):
        whole = first[closes[first + length - 1]].astype(np.int32)
        found.append(np.stack([whole, whole + length]))
        first = first[goes_on[first + length]]
    runs = WordRuns(*np.concatenate(found, axis=1))
    runs = runs.take(words.grammar.are_terms(role, runs))
    if function_words:
        single = np.flatnonzero(_is_function_word(words)).astype(np.int32)
        runs = WordRuns(np.append(runs.first, single), np.append(runs.end, single + 1))
    return runs.take(np.argsort(runs.first, kind="stable"))


def facing_runs(
    source: TermWords, target: TermWords, terms: WordRuns, links: WordLinks, surface: bool
) -> FacingRuns:
    """Find the translation of each of the source's `terms`, where the links show one."""
    counted = source.is_content | (source.role == Role.PARTICLE)
    counted |= (source.role == Role.NUMBER) & np.roll(source.role == Role.HYPHEN, 1)
    content = links.take(counted[links.source] & (target.role <= Role.NUMBER)[links.target])
    content = content.take(_is_best(content.source, content) | _is_best(content.target, content))
    is_function = (terms.lengths == 1) & ~source.is_content[terms.first]
    found = _consistent(source, target, terms, np.flatnonzero(~is_function), content)
    found = _with_governing_words(source, target, terms, found, links)
    found = found.take(_keeps_polarity(source, target, terms, found))
    found = _with_extensions(target, terms, found, content)
    first, end = found.target
    cuts_a_word = (target.role[first - 1] == Role.HYPHEN) | (target.role[end] == Role.HYPHEN)
    found = found.take(target.grammar.are_terms(target.role, found.target) & ~cuts_a_word)
    if surface:
        found = _with_passive_helpers(source, target, terms, found)
    if is_function.any():
        function = links.take(
            _is_function_word(source)[links.source] & _is_function_word(target)[links.target]
        )
        others = _consistent(source, target, terms, np.flatnonzero(is_function), function)
        found = _joined([found, others.take(others.target.lengths == 1)])
    if source.grammar.language.script != target.grammar.language.script:
        # What both sides have in one script is untranslated.
        translated = found.target.any(target.readings.in_own_script[target.reading])
        translated &= terms.take(found.term).any(source.readings.in_own_script[source.reading])
        found = found.take(translated)
    return found.take(np.argsort(found.term, kind="stable"))


def _with_passive_helpers(
    source: TermWords, target: TermWords, terms: WordRuns, found: FacingRuns
) -> FacingRuns:
    """As it is written, deleted is تم حذف."""
    runs, (first, end) = terms.take(found.term), found.target
    passive = (source.role == Role.PARTICIPLE) & ~source.matching("gerund")
    helped = passive[runs.first] & (runs.lengths == 1) & (target.role[first] == Role.NOUN)
    helped &= target.listed("passive_helpers")[first - 1]
    return found._replace(target=WordRuns(first - helped, end))


def _is_best(words: Ints, links: WordLinks) -> Flags:
    """Say of each link whether it is its word's surest. One that is neither word's is a stray."""
    best = np.zeros(words.max(initial=0) + 1, np.float32)
    np.maximum.at(best, words, links.probability)
    return links.probability == best[words]


def _is_function_word(words: TermWords) -> Flags:
    return (words.role > Role.NUMBER) & (words.role < Role.COMMA) & (words.role != Role.HYPHEN)


def _consistent(
    source: TermWords,
    target: TermWords,
    terms: WordRuns,
    chosen: NDArray[np.intp],
    links: WordLinks,
) -> FacingRuns:
    """Pair each chosen term with the run of its links, if no link leads from there elsewhere."""
    runs = terms.take(chosen)
    low, high = _partners(links.source, links.target, len(source.role))
    back_low, back_high = _partners(links.target, links.source, len(target.role))
    faced = runs.extent(low, high)
    most = _MOST_CHARACTERS_PER_WORD if target.grammar.language.cuts_characters else _MOST_PER_WORD
    kept = np.flatnonzero((faced.end > 0) & (faced.lengths <= most * runs.lengths))
    chosen, runs, faced = chosen[kept], runs.take(kept), faced.take(kept)
    back = faced.extent(back_low, back_high)
    kept = np.flatnonzero((back.first >= runs.first) & (back.end <= runs.end))
    chosen, runs, faced = chosen[kept], runs.take(kept), faced.take(kept)

    best = np.zeros(len(source.role), np.int32)
    np.maximum.at(best, links.source, (links.probability * PROBABILITY_UNIT).astype(np.int32))
    known = np.zeros(len(source.role), bool)
    known[links.source[links.from_lexicon]] = True
    unlinked = runs.total(source.is_content & (high < 0))
    if target.is_tagged:
        unlinked += faced.total((target.role <= Role.NUMBER) & (back_high < 0))
    found = FacingRuns(
        chosen.astype(np.int32),
        faced,
        (runs.total(best) // runs.total(high >= 0)).astype(np.int32),
        unlinked == 0,
        (runs.lengths == 1) & (faced.lengths == 1) & known[runs.first],
    )
    return found.take(unlinked <= _MOST_UNLINKED)


def _with_governing_words(
    source: TermWords, target: TermWords, terms: WordRuns, found: FacingRuns, links: WordLinks
) -> FacingRuns:
    """Add the negation, preposition or resumptive without which a translation would be wrong."""
    runs, (first, end) = terms.take(found.term), found.target
    partner = _partners(links.target, links.source, len(target.role))[1]

    def is_ours(words: Ints) -> Flags:
        return (partner[words] >= runs.first) & (partner[words] < runs.end)

    def is_free(words: Ints) -> Flags:
        return is_ours(words) | (partner[words] < 0) | ~source.is_content[partner[words]]

    # Successfully is بنجاح, not نجاح.
    head = source.role[runs.end - 1]
    adverbial = (head == Role.ADVERB) | ((head == Role.ADJECTIVE) & is_ours(first - 1))
    adverbial &= (target.role[first - 1] == Role.PREPOSITION) & (target.role[first] == Role.NOUN)
    first = first - (adverbial & (runs.lengths == 1) & is_free(first - 1))

    negative = runs.total(_is_negative(source)) > 0
    negated = target.listed("negations_in_terms")[first - 1] & (negative | is_ours(first - 1))
    negated &= ~_follows_negation(source, runs.first)
    first = first - (
        negated | (negative & target.listed("reversals")[first - 1] & is_free(first - 1))
    )

    # An impersonal participle needs its preposition: غير مرغوب فيه, الحالات المبلغ عنها.
    impersonal = target.matching("adjective_like")[end - 1] & (negated | ~target.inflected[end - 1])
    impersonal &= (runs.total(_QUALIFIES[source.role]) > 0) & ~target.matching("feminine")[end - 1]
    impersonal &= negated | is_ours(end) | target.inflected[end]
    end = end + (impersonal & (target.role[end] == Role.RESUMPTIVE))
    return found._replace(target=WordRuns(first, end))


def _keeps_polarity(
    source: TermWords, target: TermWords, terms: WordRuns, found: FacingRuns
) -> Flags:
    """Rule out the pairs of which only one side is negated."""
    if not (source.grammar.role_of_word and target.grammar.role_of_word):
        return np.ones(len(found.term), bool)
    runs, first = terms.take(found.term), found.target.first
    source_outside = _follows_negation(source, runs.first)
    negation = target.role == Role.NEGATION
    inside = found.target.total(negation) > 0
    negative = runs.total(_is_negative(source)) > 0
    outside = negation[first - 1] | (negative & ~inside & _follows_negation(target, first))
    unanswered = source_outside & ~_in_line(target, negation)[first]
    return ~(unanswered | (outside & ~source_outside))


def _with_extensions(
    target: TermWords, terms: WordRuns, found: FacingRuns, links: WordLinks
) -> FacingRuns:
    """Add the longer runs that unlinked neighbours would make. The counts will choose."""
    language, taken = target.grammar.language, np.zeros(len(target.role), bool)
    if language.cuts_characters:
        # The links of single characters are often wrong, so only the surest stop a word.
        taken[links.target[links.probability > _SURE_LINK]] = True
        reach, free, joins = round(language.writing.word_length), target.is_content, target.attached
        rows = found.take(found.complete & (terms.lengths[found.term] <= 2))
    elif target.is_tagged:
        taken[links.target] = True
        reach, free, joins = 1, _NOMINAL[target.role], target.is_content
        rows = found.take(_NOMINAL[target.role[found.target.first]])
    else:
        return found
    free = free & ~taken
    rows = rows._replace(complete=np.zeros(len(rows.term), bool))

    def extended(rows: FacingRuns, leftward: bool) -> FacingRuns:
        first, end = rows.target
        fits = (free[first - 1] & joins[first]) if leftward else (free[end] & joins[end])
        longer = WordRuns(first - 1, end) if leftward else WordRuns(first, end + 1)
        return rows._replace(target=longer).take(fits)

    # Each step adds a word on the left to one run, and a word on the right to them all.
    parts, leftmost = [found], rows
    for _ in range(reach):
        leftmost = extended(leftmost, leftward=True)
        parts.append(rows := _joined([leftmost, extended(rows, leftward=False)]))
    return _joined(parts)


def _is_negative(words: TermWords) -> Flags:
    return words.matching("negative") | (words.role == Role.NEGATION)


def _follows_negation(words: TermWords, places: Ints) -> Flags:
    start = np.maximum(places - _NEGATION_REACH, words.bounds[words.line[places]])
    return WordRuns(start, places).total(words.role == Role.NEGATION) > 0


def _in_line(words: TermWords, flags: Flags) -> Flags:
    """Say of each running word whether any word of its line is flagged."""
    return (run_sums(flags, words.bounds) > 0)[words.line]


def _joined(parts: list[FacingRuns]) -> FacingRuns:
    term, targets, *rest = zip(*parts, strict=True)
    target = WordRuns(*np.concatenate(targets, axis=1))
    return FacingRuns(np.concatenate(term), target, *map(np.concatenate, rest))


def _partners(words: Ints, partners: Ints, size: int) -> tuple[Ints, Ints]:
    """Return the first and the last word to which each word is linked. The last is -1 for none."""
    low, high = np.full(size, NO_PLACE, np.int32), np.full(size, -1, np.int32)
    np.minimum.at(low, words, partners)
    np.maximum.at(high, words, partners)
    return low, high
