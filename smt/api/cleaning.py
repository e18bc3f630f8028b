"""From a dirty corpus to the pairs that are worth keeping."""

from collections.abc import Sequence
from contextlib import ExitStack

from aligner.sentences.cleaning.corpus import clean_corpus
from aligner.sentences.cleaning.result import SUBSETS, CleanedText
from bitext import parallel
from bitext.errors import UserError
from bitext.formats.headings import Columns
from bitext.formats.table_writer import check_language_codes
from bitext.languages import language_named
from bitext.runtime.workers import Progress, no_progress, open_workers
from bitext.text.lines import PathLike, TextSource


def clean(
    source: TextSource,
    target: TextSource | None = None,
    *,
    test: int = 0,
    tune: int = 0,
    seed: int = 0,
    language_codes: Sequence[str] | None = None,
    columns: Columns | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    memory: int | str | None = None,
    temp_dir: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> CleanedText:
    """Drop the pairs that are no good translations, and turn swapped ones round.

    Args:
        source: The source's lines, or anything that holds both sides, as for `read_pairs`.
        target: The target's lines, which match the source's one by one.
        test: How many kept pairs to hold out as a test set. They share no sentence with the rest.
        tune: How many to hold out as a tuning set, likewise.
        seed: Chooses the pairs that are held out.
        language_codes: The two languages, such as `("en", "ar")`. By default they are those of
            most of the pairs.
        columns: The two headings, column numbers, keys or languages to take from `source`.
        encoding: That of the files that do not declare their own.
        threads: How many to use, by default all. The result is the same for any number.
        memory: The most to use, in bytes or as a size such as `4G` or `50%`.
        temp_dir: Where a large corpus waits.
        scheduler: The address of a Dask cluster, on which the parts of a large corpus are judged.
        progress: Called with the name of a step, the units done and the units in all.

    Returns:
        An iterable of the kept pairs, which also has `counts`, `verdicts()`, `dropped()` and
        `write()`.
    """
    if min(test, tune) < 0:
        raise UserError("test and tune are numbers of pairs, and cannot be below 0")
    check_language_codes(language_codes)
    named = list(map(language_named, language_codes or ()))
    blocks = parallel.read_utf8_pair_blocks(source, target, encoding, columns)
    held_out = {SUBSETS.index("test"): test, SUBSETS.index("tune"): tune}
    with ExitStack() as stack:
        workers = stack.enter_context(
            open_workers(
                threads=threads,
                memory=memory,
                temp_dir=temp_dir,
                scheduler=scheduler,
                progress=progress,
            )
        )
        parts, languages = clean_corpus(blocks, named, held_out, seed, workers)
        if language_codes and languages[0].code != named[0].code:
            language_codes = language_codes[::-1]
        return CleanedText(parts, languages, stack.pop_all().close, language_codes)
