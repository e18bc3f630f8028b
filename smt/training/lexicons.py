"""A lexicon's entries in a model's tokens, and as extra sentence pairs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from aligner import Entry
from bitext.links import Links
from bitext.parallel import Bitext
from bitext.vocabulary import TokenizedText
from smt.phrases import LexiconPair
from smt.phrases.table import MAX_PHRASE_LENGTH
from smt.preparation import Preparer
from smt.preparation.languages import is_mostly_arabic
from smt.preparation.texts import concatenate
from smt.training.corpus import link_blocks


def prepare_lexicon(
    entries: Sequence[Entry], preparers: Sequence[Preparer], pairs: Bitext
) -> list[LexiconPair]:
    """Entries without weights share a weight of 1 among those with the same source.

    If the lexicon has its Arabic on the other side than the corpus, its columns are swapped.
    """
    columns = [entry.source for entry in entries], [entry.target for entry in entries]
    listed = list(map(is_mostly_arabic, columns))
    wanted = [is_mostly_arabic(text.types) for text in (pairs.source, pairs.target)]
    if listed != wanted and listed[::-1] == wanted:
        columns = columns[::-1]
    sources, targets = (p.prepare_lines(terms) for p, terms in zip(preparers, columns, strict=True))
    rivals = Counter(source for source, _ in set(zip(*columns, strict=True)))
    return [
        LexiconPair(source, target, 1 / rivals[term] if entry.weight is None else entry.weight)
        for entry, term, source, target in zip(entries, columns[0], sources, targets, strict=True)
        if 0 < len(source) <= MAX_PHRASE_LENGTH and 0 < len(target) <= MAX_PHRASE_LENGTH
    ]


def with_extra_pairs(
    pairs: Bitext, links: Links | None, lexicon: Sequence[LexiconPair]
) -> tuple[Bitext, Links | None]:
    """Each entry is one more sentence pair, linked throughout so that it is extracted whole."""
    source = TokenizedText.from_lines(" ".join(pair.source) for pair in lexicon)
    target = TokenizedText.from_lines(" ".join(pair.target) for pair in lexicon)
    extended = Bitext(concatenate(pairs.source, source), concatenate(pairs.target, target))
    if links is None:
        return extended, None
    lines, zeros = np.arange(len(pairs), len(extended)), np.zeros(len(lexicon), np.int64)
    whole = link_blocks(
        lines, zeros, np.diff(source.bounds), zeros, np.diff(target.bounds), len(extended)
    )
    return extended, Links.from_keys(np.append(links.keys(), whole.keys()), len(extended))
