"""`align`."""

from typing import Any

import click

from smt.cli.options import (
    encoding_option,
    output_option,
    overwrite_option,
    progress_bar,
    threads_option,
)

# Spelled out, and checked by a test, so that `--help` need not import the aligner.
METHODS = ("statistical",)
DECODINGS = (
    "posterior",
    "forward",
    "reverse",
    "intersection",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
)
FORMATS = ("links", "jsonl", "wpt", "words")


@click.command()
@click.argument("source")
@click.argument("target", required=False)
@click.option("--method", type=click.Choice(METHODS), help="[default: statistical]")
@click.option(
    "--with-translit/--without-translit",
    default=None,
    help="Match names across scripts.  [default: on when one side is Arabic]",
)
@click.option("--translit-backend", type=click.Choice(["fsa"]), help="[default: fsa]")
@click.option("--translit-model", metavar="DIR", help="A folder from translit-train.")
@click.option(
    "--symmetrize",
    type=click.Choice(DECODINGS),
    metavar="HOW",
    help=f"How the two directions are joined: {', '.join(DECODINGS)}.  [default: posterior]",
)
@click.option("--threshold", type=float, help="Keep links more probable than this.  [default: 0.5]")
@click.option(
    "--max-length", type=int, help="Leave longer sentences unlinked.  [default: 1000 tokens]"
)
@click.option("--save", metavar="DIR", help="Keep the trained model in this folder.")
@overwrite_option
@click.option("--model", metavar="DIR", help="Use a saved model and its options; do not train.")
@click.option("--format", "style", type=click.Choice(FORMATS), default="links", show_default=True)
@output_option
@encoding_option
@threads_option
def align(source: str, target: str | None, style: str, output: str | None, **options: Any) -> None:
    """Link the words of parallel text.

    Give two files that match line by line, or one with ' ||| ' or a tab between the sides. Each
    line gets one line of links i-j: 0-based positions of its space-separated tokens, source first.

    \b
    Example:
      smt-suite align corpus.en corpus.ar -o corpus.links --save model
    """
    import smt
    from aligner.formats import FORMATS as WRITERS
    from bitext.output import check_output, write_lines

    check_output(output, [source, target])
    with progress_bar() as progress:
        alignment = smt.align(source, target, progress=progress, **options)
    write_lines(output, WRITERS[style](alignment))
