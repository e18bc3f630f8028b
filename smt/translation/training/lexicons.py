"""A lexicon's entries in a model's tokens, and as extra sentence pairs."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from aligner import Entry
from bitext.languages import main_script
from bitext.links import Links
from bitext.runtime.scratch import SpillFolder
from smt.translation.phrases.lexicon import LexiconPair, as_texts
from smt.translation.phrases.table import MAX_PHRASE_LENGTH
from smt.translation.training.corpus import TrainingCorpus
from smt.translation.training.engines import Pairs


def prepare_lexicon(entries: Sequence[Entry], corpus: TrainingCorpus) -> list[LexiconPair]:
    """Tokenise the entries. Those without weights share a weight of 1 for each source.

    If the lexicon has its scripts the other way round from the corpus, its columns are swapped.
    """
    if not entries:
        return []
    columns = [entry.source for entry in entries], [entry.target for entry in entries]
    listed = [main_script(" ".join(column)) for column in columns]
    wanted = [preparer.rules.script for preparer in corpus.preparers]
    if listed != wanted and listed[::-1] == wanted:
        columns = columns[::-1]
    sources, targets = (
        p.prepare_terms(terms) for p, terms in zip(corpus.preparers, columns, strict=True)
    )
    rivals = Counter(source for source, _ in set(zip(*columns, strict=True)))
    return [
        LexiconPair(source, target, 1 / rivals[term] if entry.weight is None else entry.weight)
        for entry, term, source, target in zip(entries, columns[0], sources, targets, strict=True)
        if 0 < len(source) <= MAX_PHRASE_LENGTH and 0 < len(target) <= MAX_PHRASE_LENGTH
    ]


def with_extra_pairs(
    pairs: Pairs, lexicon: Sequence[LexiconPair], spill_folder: SpillFolder
) -> Pairs:
    """Each entry is one more sentence pair, linked throughout so that it is extracted whole."""
    source, target = as_texts(lexicon)
    whole = (product(range(len(pair.source)), range(len(pair.target))) for pair in lexicon)
    return Pairs(
        pairs.source.extended(source, spill_folder),
        pairs.target.extended(target, spill_folder),
        None
        if pairs.links is None
        else pairs.links.extended(Links.from_lists(whole), spill_folder),
    )
