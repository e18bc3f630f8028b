"""Log probabilities and perplexity of a text."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.runtime.workers import for_each
from bitext.text.lines import PathLike, TextSource, name_of
from bitext.text.utf8_lines import read_utf8_blocks
from bitext.text.vocabulary import TokenizedText, runs_of_lines
from smt.lm.model import LanguageModel, plain_words
from smt.lm.reading import is_kenlm_binary, read_arpa
from smt.lm.trie import END, START, UNKNOWN, score_runs

_WORDS_IN_SHARD = 50_000
_TokenScores = tuple[NDArray[np.float64], NDArray[np.bool_]]


@dataclass(frozen=True)
class TextScore:
    """Each line's score includes its sentence end. Blank lines take no part in the totals."""

    log10_by_line: list[float]
    log10: float
    tokens: int
    """Words and sentence ends."""
    unknown: int
    perplexity: float
    perplexity_without_unknown: float


def score_text(
    model: LanguageModel | PathLike,
    text: TextSource,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> TextScore:
    """Score tokenised lines with a model, an ARPA file or, given `kenlm`, a KenLM binary.

    Args:
        model: The model, or its file.
        text: A file, or lines or lists of tokens.
        encoding: The encoding of the text's file.
        threads: How many threads read the model and score the text. The default is all cores.
    """
    lines = TokenizedText.from_utf8(b"".join(own.text for own in read_utf8_blocks(text, encoding)))
    if not len(lines.ids):
        raise UserError(f"{name_of(text, 'the text')} has no words to score")
    if isinstance(model, LanguageModel):
        scores, unknown = _score(model, lines, threads)
    elif is_kenlm_binary(model):
        scores, unknown = _score_with_kenlm(model, lines)
    else:
        scores, unknown = _score(read_arpa(model, threads), lines, threads)
    lengths = np.diff(lines.bounds) + 1
    counted = np.repeat(lengths > 1, lengths)
    return TextScore(
        log10_by_line=np.add.reduceat(scores, lengths.cumsum() - lengths).tolist(),
        log10=float(scores[counted].sum()),
        tokens=int(counted.sum()),
        unknown=int(unknown.sum()),
        perplexity=float(10 ** -scores[counted].mean()),
        perplexity_without_unknown=float(10 ** -scores[counted & ~unknown].mean()),
    )


def _score(model: LanguageModel, lines: TokenizedText, threads: int | None) -> _TokenScores:
    ids = model.word_ids(plain_words(lines.types))
    words = np.insert(ids[lines.ids], lines.bounds[1:], END)
    bounds = lines.bounds + np.arange(len(lines.bounds))
    scores = np.empty(len(words))
    shards = runs_of_lines(bounds, _WORDS_IN_SHARD)
    for_each(lambda own: score_runs(model.nodes, words, own, START, scores), shards, threads)
    return scores, words == UNKNOWN


def _score_with_kenlm(path: PathLike, lines: TokenizedText) -> _TokenScores:
    try:
        import kenlm
    except ImportError:
        raise UserError(
            f"{path} is a KenLM binary. In smt-suite's folder, run: pip install '.[kenlm]'"
        ) from None
    model = kenlm.Model(str(path))
    sentences = (" ".join(plain_words(lines.tokens(n))) for n in range(len(lines)))
    rows = np.array([row for sentence in sentences for row in model.full_scores(sentence)])
    return rows[:, 0], rows[:, 2] > 0
