"""`symmetrize`."""

from collections.abc import Iterator
from typing import Any

import click

from bitext.errors import UserError
from bitext.formats.registry import output_format
from smt.cli.aligner_options import DECODINGS
from smt.cli.options import encoding_option, output_option, threads_option

_OF_ONE_FILE = ("convert", "invert")


@click.command()
@click.argument("forward")
@click.argument("reverse", required=False)
@click.option(
    "-c",
    "--heuristic",
    type=click.Choice([*DECODINGS[1:], "intersect", *_OF_ONE_FILE]),
    default="grow-diag-final-and",
    metavar="HOW",
    show_default=True,
    help=f"{', '.join(DECODINGS[1:])}; or, for one file, {' or '.join(_OF_ONE_FILE)}.",
)
@click.option(
    "--swap-reverse/--no-swap-reverse",
    default=None,
    help="REVERSE has the target position first.  [default: only if it is an A3 file]",
)
@output_option
@encoding_option
@threads_option
def symmetrize(
    forward: str, reverse: str | None, heuristic: str, output: str | None, **options: Any
) -> None:
    """Join the two directions of another aligner, as atools and symal do.

    Each file holds lines of i-j links, or is in GIZA++'s A3 format or WPT03's. In FORWARD, each
    target word has at most one link. The result is lines of i-j links.

    \b
    Example:
      smt-suite symmetrize forward.links reverse.links -o corpus.links
    """
    from aligner.statistical.symmetrizing import symmetrize_files
    from bitext.links import Links, read_link_blocks
    from bitext.storage.output import check_output, open_output

    if (reverse is None) != (heuristic in _OF_ONE_FILE):
        raise UserError(f"{heuristic} takes {'one file' if reverse else 'two files'} of links")
    output_format(output, ["links"])
    check_output(output, [forward, reverse])
    blocks: Iterator[Links]
    if reverse is None:
        read = (block.possible for block in read_link_blocks(forward, 0, options["encoding"]))
        blocks = (links.swapped() if heuristic == "invert" else links for links in read)
    else:
        heuristic = "intersection" if heuristic == "intersect" else heuristic
        blocks = symmetrize_files(forward, reverse, heuristic, **options)
    with open_output(output) as file:
        file.writelines(links.text() for links in blocks)
