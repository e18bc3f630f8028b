"""`align-sentences`."""

import logging
from typing import Any

import click

from smt.cli.aligner_options import encoder_option
from smt.cli.file_options import language_codes_option
from smt.cli.options import encoding_option, output_option, progress_bar, threads_option

FORMATS = ("tsv", "csv", "xlsx", "tmx", "jsonl", "html", "beads")

_log = logging.getLogger(__name__)


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("--sentences", is_flag=True, help="Each input line is one sentence already.")
@click.option(
    "--format",
    "style",
    type=click.Choice(FORMATS),
    help="html is a page with the doubtful pairs first, and beads gives sentence numbers from 0, "
    "such as [2]:[3, 4].  [default: the output's suffix, else tsv]",
)
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="SCORE",
    help="Leave out the pairs that are less likely than this to be right.",
)
@language_codes_option("which choose the rules for splitting sentences and label TMX output")
@click.option("--embeddings", is_flag=True, help="Also compare meanings with an encoder; slow.")
@encoder_option
@output_option
@encoding_option
@threads_option
def align_sentences(
    source: str,
    target: str,
    style: str | None,
    min_score: float,
    output: str | None,
    **options: Any,
) -> None:
    """Pair the sentences of a document with those of its translation.

    Give two files of plain text, Word, HTML or subtitles, or two folders of them matched by name.
    Each pair gets a row of source, target and the probability that it is right, which every command
    reads. Sentences that one side lacks are left out.

    \b
    Example:
      smt-suite align-sentences contract.en.docx contract.ar.docx -o contract.tmx
    """
    from bitext.formats.folders import files_in
    from bitext.formats.registry import output_format
    from bitext.storage.output import check_output
    from smt.api.sentences import align_sentences

    style = output_format(output, FORMATS, style)
    check_output(output, [*files_in(source), *files_in(target)])
    with progress_bar() as progress:
        alignment = align_sentences(source, target, progress=progress, **options)
    alignment.write(output, style, min_score, options["language_codes"])
    _log.info(alignment.summary())
