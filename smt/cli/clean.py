"""`clean`."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bitext.formats.registry import TABLE_FORMATS, output_format
from smt.cli.file_options import columns_option, language_codes_option
from smt.cli.options import encoding_option, output_option, progress_bar, resource_options
from smt.cli.pairs import split_option

FORMATS = (*TABLE_FORMATS, "text", "verdicts")

_log = logging.getLogger(__name__)


def _held_out_option(
    name: str, purpose: str
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        name,
        type=(click.IntRange(min=1), str),
        metavar="COUNT FILE",
        help=f"Move this many kept pairs to a {purpose} set that shares no sentence with the rest.",
    )


@click.command()
@click.argument("source", metavar="TEXT")
@click.argument("target", required=False)
@output_option
@split_option
@click.option(
    "--format",
    "style",
    type=click.Choice(FORMATS),
    help="text has ' ||| ' between the sides. verdicts has a line for every input pair, which "
    "starts with keep or with a reason.  [default: the output's suffix, else text if the input "
    "is, else tsv]",
)
@click.option("--dropped", metavar="FILE", help="Write the dropped pairs here, with their reasons.")
@_held_out_option("--hold-out-test", "test")
@_held_out_option("--hold-out-tune", "tuning")
@click.option("--seed", default=0, show_default=True, help="Chooses the pairs that are held out.")
@columns_option
@language_codes_option("which the pairs must be in and which label TBX and TMX output")
@encoding_option
@resource_options
def clean(
    source: str,
    target: str | None,
    output: str | None,
    split: tuple[str, str] | None,
    style: str | None,
    dropped: str | None,
    hold_out_test: tuple[int, str] | None,
    hold_out_tune: tuple[int, str] | None,
    **options: Any,
) -> None:
    """Drop the bad pairs of parallel text, and keep the rest as they were written.

    A pair is dropped if it is no translation, shifted, copied, in the wrong language, cut short,
    padded, garbled or repeated, or if its numbers or placeholders disagree. A swapped pair is
    turned round. TEXT holds both sides, or is the source's file if TARGET is given.

    \b
    Example:
      smt-suite clean crawl.tsv -o clean.tsv --dropped dropped.xlsx
      smt-suite clean crawl.en crawl.ar --split train.en train.ar --hold-out-tune 1000 tune.tsv
    """
    from aligner.sentences.cleaning.result import DROPPED_FORMATS, SUBSETS
    from bitext.formats.folders import files_in
    from bitext.parallel import language_codes
    from bitext.runtime.forking import forking_allowed
    from bitext.storage.output import check_outputs
    from smt.api.cleaning import clean

    if split and (output or style):
        raise click.UsageError("give --split without -o or --format")
    usual = "text" if target is None and _has_bars(source) else "tsv"
    (test, test_file), (tune, tune_file) = hold_out_test or (0, None), hold_out_tune or (0, None)
    files = {"test": test_file, "tune": tune_file}
    styles = {n: output_format(f, (usual, *FORMATS[:-1])) for n, f in files.items() if f}
    if not split:
        files["train"], styles["train"] = output, output_format(output, (usual, *FORMATS), style)
    for path in split or ():
        output_format(path)
    output_format(dropped, DROPPED_FORMATS)
    check_outputs(
        [*files.values(), *(split or ()), dropped],
        [*files_in(source), *files_in(target or source), source],
    )
    codes = None
    if {"tmx", "tbx"} & {*styles.values()} and not options["language_codes"]:
        codes = language_codes(source, target, options["encoding"], options["columns"])
    with progress_bar() as progress, forking_allowed():
        cleaned = clean(source, target, test=test, tune=tune, progress=progress, **options)
    with cleaned:
        if dropped:
            cleaned.write_dropped(dropped)
        for subset in SUBSETS[::-1]:
            if subset in styles:
                cleaned.write(
                    files[subset], style=styles[subset], subset=subset, language_codes=codes
                )
        if split:
            cleaned.write(*split)
    _log.info(cleaned.summary())


def _has_bars(source: str) -> bool:
    """Whether a file has ' ||| ' between its sides. A pipe cannot be read twice to tell."""
    from bitext.formats.input_files import InputFile

    if not Path(source).is_file():
        return False
    file = InputFile(source, "utf-8")
    first = file.start.lstrip().partition("\n")[0]
    return file.format.name == "tsv" and " ||| " in first and "\t" not in first
