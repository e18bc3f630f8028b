"""Cutting running text into the words and marks that annotations are carried between."""

from dataclasses import replace

import numpy as np

from aligner.projection.sentences import Flags, SentenceBatch
from aligner.projection.splicing import words_at
from bitext.kernels.grouping import renumber
from bitext.languages import Language
from bitext.segmenter import Kind, Segments, segment_tokens
from bitext.segmenter.literals import opening_tokens
from bitext.segmenter.segments import IS_PROCLITIC
from bitext.text.code_points import Trait
from bitext.text.scanner import find_literals
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText, bounds_of, distinct, expand_ranges, lengths_of
from bitext.text.word_array import WordArray


def cut_texts(texts: list[str], language: Language, for_columns: bool) -> SentenceBatch:
    """Cut raw texts into words and punctuation as the aligner does, so no literal is cut.

    Clitics stay on their words. Unless the tokens are `for_columns`, clitics part from a Latin
    word, number or placeholder, and a literal that holds spaces is one token.
    """
    spaced = SentenceBatch.at_spaces(texts)
    # Words stay whole, so the slow choice of their clitics is left out.
    text = segment_text(spaced.tokens, replace(language, segmenter=None))
    table, types = text.segments, text.text.type_array
    type_start = types.bounds[:-1].repeat(lengths_of(table.bounds))
    joins = _follows_clitic(table, language)
    if not for_columns:
        joins &= types.codes[type_start + table.start] >= 128
    first_rows = np.flatnonzero(~joins)
    last_rows = np.append(first_rows, len(joins))[1:] - 1
    start, end = table.start[first_rows], table.end[last_rows]
    words = words_at(types.codes, type_start[first_rows] + start, type_start[first_rows] + end)
    words, numbers = words.numbered()

    word_bounds, ids = first_rows.searchsorted(table.bounds), text.text.ids
    sizes = lengths_of(word_bounds).take(ids)
    running = expand_ranges(word_bounds.take(ids), sizes)
    tokens = TokenizedText(words, numbers.take(running), bounds_of(sizes)[spaced.tokens.bounds])
    batch = SentenceBatch(texts, tokens, spaced.starts.repeat(sizes) + start.take(running))
    return batch if for_columns else _with_whole_literals(batch, spaced.tokens)


def _follows_clitic(table: Segments, language: Language) -> Flags:
    """Find the rows that have a clitic before them in their token, as CNN has in لـCNN."""
    follows = np.append(table.kind != Kind.PUNCTUATION, False)
    follows[1:] &= follows[:-1].copy()
    follows[table.bounds] = False
    rows = np.flatnonzero(follows)
    forms, which = renumber(table.form_ids[rows - 1], len(table.form_array))
    before = segment_tokens(table.form_array.take(forms), language)
    follows[rows] = IS_PROCLITIC[before.kind[before.bounds[1:] - 1]][which]
    return follows[:-1]


def _with_whole_literals(batch: SentenceBatch, spaced: TokenizedText) -> SentenceBatch:
    """Join the tokens of each literal that holds spaces."""
    # Such a literal opens as markup does, or is a number with digits on both sides of a space.
    has_digit = (spaced.type_array.traits.some & Trait.DIGIT > 0).take(spaced.ids)
    may_open = np.zeros(len(spaced.type_array), bool)
    may_open[opening_tokens(spaced.type_array)] = True
    openings = np.flatnonzero(may_open.take(spaced.ids) | (has_digit & np.roll(has_digit, -1)))
    literals = [
        (line, literal.start, literal.end)
        for line in distinct(spaced.bounds.searchsorted(openings, "right") - 1).tolist()
        for literal in find_literals(batch.texts[line])
        if " " in literal.text
    ]
    line, *edges = np.array(literals, np.int64).reshape(-1, 3).T
    first, end = batch.tokens_within(*(batch.text_starts[line] + edge for edge in edges))
    line, first, end = line[first < end], first[first < end], end[first < end]
    whole = batch.spans(line, batch.starts[first], batch.ends[end - 1], [])
    added = [batch.texts[n][a:b] for n, a, b in zip(*whole[:3], strict=True)]
    types, ids = batch.tokens.type_array, batch.tokens.ids.copy()
    ids[first] = len(types) + np.arange(len(first))
    kept = np.ones(len(ids), bool)
    kept[expand_ranges(first + 1, end - first - 1)] = False
    types, bounds = WordArray.joined([types, WordArray.of(added)]), bounds_of(kept)
    tokens = TokenizedText(types, ids[kept], bounds[batch.tokens.bounds])
    return SentenceBatch(batch.texts, tokens, batch.starts[kept])
