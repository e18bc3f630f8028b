"""Mining names from Python."""

from typing import Unpack

from aligner.inputs import read_input
from aligner.names import MinedName, choosing, count_links, paper
from bitext.errors import UserError
from bitext.segmented import SegmentedText, segment_text
from bitext.shards import Progress, Workers, no_progress
from bitext.text import PathLike, TextSource
from smt.aligning import Options, align
from smt.transliterators import load_transliterator

_MIN_SCORES = {"links": choosing.MIN_SCORE, "paper": paper.MIN_SCORE}
_PAPERS_OPTIONS = {"translit_backend", "translit_model", "encoding"}


def mine_names(
    source: TextSource,
    target: TextSource | None = None,
    *,
    miner: str = "links",
    min_score: float | None = None,
    min_count: int = 1,
    frequent_words: int | None = None,
    conllu: bool = False,
    gold: TextSource | None = None,
    save: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
    **options: Unpack[Options],
) -> list[MinedName]:
    """Names in Latin script with their Arabic spellings, surest first. Either side may be Arabic.

    The `links` miner aligns the text with `options`, as `smt.align` does. The `paper` miner does
    not align, and passes over the `frequent_words` commonest Arabic words.
    """
    if miner not in _MIN_SCORES:
        raise UserError(f"unknown miner '{miner}'. Choose from {', '.join(_MIN_SCORES)}")
    least = _MIN_SCORES[miner] if min_score is None else min_score
    if not 0 <= least <= 1:
        raise UserError(f"--min-score must be from 0 to 1, not {least}")
    workers = Workers(threads, progress)
    backend = options.get("translit_backend")
    transliterator = load_transliterator(backend, options.get("translit_model"))
    if miner == "paper":
        given = {key for key, value in dict(options, gold=gold, save=save).items() if value}
        if unused := given - _PAPERS_OPTIONS:
            flag = min(unused).replace("_", "-")
            raise UserError(f"--miner paper does not align, so --{flag} has no effect")
        pairs = read_input(source, target, options.get("encoding") or "utf-8", conllu)
        texts = segment_text(pairs.texts[0]), segment_text(pairs.texts[1])
        _check_scripts(texts)
        candidates = paper.count_candidates(texts, transliterator, workers, least, pairs.analyses)
        names = paper.choose_candidates(candidates, frequent_words)
    else:
        if frequent_words is not None:
            raise UserError("--frequent-words works only with --miner paper")
        alignment = align(
            source,
            target,
            conllu=conllu,
            gold=gold,
            save=save,
            overwrite=overwrite,
            threads=threads,
            progress=progress,
            **options,
        )
        _check_scripts(alignment.texts)
        names = choosing.choose_names(count_links(alignment), transliterator, workers, least)
    return [name for name in names if name.occurrences >= min_count]


def _check_scripts(texts: tuple[SegmentedText, SegmentedText]) -> None:
    if all(text.word_sample for text in texts) and not any(text.arabic_share for text in texts):
        raise UserError("neither side is in Arabic script, so there are no spellings to mine")
