"""Reading the text to tune on, and checking it against the corpus."""

import numpy as np

from bitext.errors import UserError
from bitext.parallel import read_pairs
from bitext.text.lines import TextSource, name_of, split_tokens
from bitext.text.shifts import warn_of_shift
from bitext.text.vocabulary import TokenizedText
from smt.translation.training.corpus import TrainingCorpus
from smt.translation.training.engines import TuningSet
from smt.translation.training.mining import oriented
from smt.translation.translating.reading import check_lengths

_SAMPLE_LINES = 100
_CLEARLY_MORE = 1.3


def read_tuning_set(source: TextSource, reference: TextSource | None, encoding: str) -> TuningSet:
    name, pairs = name_of(source, "the tuning text"), list(read_pairs(source, reference, encoding))
    check_lengths(
        TokenizedText.from_lines(line for line, _ in pairs), name, range(1, len(pairs) + 1)
    )
    whole = [pair for pair in pairs if all(map(split_tokens, pair))]
    if not whole:
        raise UserError(f"{name} has no sentence with a reference to tune on")
    if reference is not None:
        sizes = np.array([(len(left), len(right)) for left, right in pairs]).T
        warn_of_shift(sizes[0], sizes[1], (name, name_of(reference, "its reference")))
    return TuningSet(*map(list, zip(*whole, strict=True)))


def checked_tuning_set(tuning: TuningSet, corpus: TrainingCorpus, is_one_file: bool) -> TuningSet:
    """Turn every pair the corpus's way round. Two files in the wrong order are refused."""
    if _is_swapped(tuning, corpus):
        if not is_one_file:
            raise UserError(
                "cannot tune: the two tuning files are the wrong way round. Give the source first, "
                "and then its reference"
            )
        tuning = TuningSet(tuning.references, tuning.sources)
    source, target = corpus.preparers
    return TuningSet(*oriented(list(zip(*tuning, strict=True)), (source.rules, target.rules)))


def _is_swapped(tuning: TuningSet, corpus: TrainingCorpus) -> bool:
    """Whether each side's words are commoner on the other side of the corpus."""
    familiarity = np.zeros((2, 2))
    for side, (text, preparer) in enumerate(
        zip((corpus.source, corpus.target), corpus.preparers, strict=True)
    ):
        counts = dict(zip(text.types, text.counts.tolist(), strict=True))
        for given, lines in enumerate(tuning):
            tokens = preparer.prepare_lines(lines[:: len(lines) // _SAMPLE_LINES + 1])
            found = [counts.get(token, 0) for own in tokens for token in own if token.isalpha()]
            familiarity[side, given] = np.log1p(found).sum() / max(len(found), 1)
    return bool(familiarity[::-1].trace() > _CLEARLY_MORE * familiarity.trace())
