"""The options of every command that aligns."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from smt.cli.file_options import columns_option
from smt.cli.options import (
    encoding_option,
    output_option,
    overwrite_option,
    progress_bar,
    resource_options,
    together,
)
from smt.transliterators import BACKENDS

# Spelled out, and checked by a test, so that `--help` need not import the aligner.
METHODS = ("hybrid", "rules", "statistical")
STEPS = ("lexicon", "cognate", "category", "compound")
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
FORMATS = ("links", "jsonl", "giza", "wpt", "html", "words", "tokenized")
KINDS = ("word", "compound", "name")

lexicon_option = click.option(
    "--lexicon",
    metavar="FILE",
    multiple=True,
    help="A dictionary or glossary, in TSV, CSV or TBX. Repeat for several.",
)
encoder_option = click.option(
    "--encoder",
    metavar="NAME",
    help="The encoder for embeddings, by name or folder.  [default: sentence-transformers/LaBSE]",
)
segmenter_option = click.option("--segmenter", metavar="DIR", help="A folder from segmenter-train.")
aligner_options = together(
    click.option("--method", type=click.Choice(METHODS), help="[default: hybrid]"),
    click.option(
        "--languages",
        metavar="A,B",
        help="Two tags or language folders, such as en,fa, in either order. With 'other', no "
        "analysis is used.  [default: auto]",
    ),
    click.option(
        "--with-translit/--without-translit",
        default=None,
        help="Match names across scripts.  [default: on when one side is Arabic]",
    ),
    click.option(
        "--translit-backend",
        type=click.Choice(BACKENDS),
        help="[default: that of the folder, or fsa]",
    ),
    click.option("--translit-model", metavar="DIR", help="A folder from translit-train."),
    click.option("--names", metavar="FILE", help="Your own spellings of names, which come first."),
    segmenter_option,
    click.option(
        "--analyzer",
        metavar="DIR",
        multiple=True,
        help="A folder from analyzer-train. Repeat for the other language.",
    ),
    click.option("--pretrained", metavar="DIR", help="A folder from aligner-train."),
    lexicon_option,
    click.option(
        "--embeddings", is_flag=True, default=None, help="Add a neural encoder's evidence; slow."
    ),
    encoder_option,
    click.option("--gold", metavar="FILE", help="Refit the scorer to links for the first lines."),
    click.option(
        "--from-scratch", is_flag=True, default=None, help="Use no shipped lexicon or word model."
    ),
    click.option(
        "--skip-step",
        "skip_steps",
        type=click.Choice(STEPS),
        multiple=True,
        help="Switch off a step of the rule cascade. Repeat for several.",
    ),
    click.option(
        "--symmetrize",
        type=click.Choice(DECODINGS),
        metavar="HOW",
        help=f"How the two directions are joined: {', '.join(DECODINGS)}.  [default: posterior]",
    ),
    click.option(
        "--threshold",
        type=float,
        help="Keep links more probable than this.  [default: hybrid 0.55, with --embeddings 0.6, "
        "statistical 0.5]",
    ),
    click.option(
        "--max-length", type=int, help="Leave longer sentences unlinked.  [default: 1000 tokens]"
    ),
    click.option("--save", metavar="DIR", help="Keep the trained model in this folder."),
    overwrite_option,
    click.option("--model", metavar="DIR", help="Use a saved model and its options; do not train."),
    output_option,
    encoding_option,
    resource_options,
)
aligning = together(
    click.argument("source"),
    click.argument("target", required=False),
    click.option("--conllu", is_flag=True, help="Both files are CoNLL-U, whatever their names."),
    columns_option,
    aligner_options,
)


@contextmanager
def aligning_options(output: str | None, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The options of `aligning` as the library takes them, with a progress bar."""
    from bitext.storage.output import check_output
    from bitext.storage.swapping import check_outside

    check_outside(output, options["save"])
    check_output(
        output,
        [
            options["source"],
            options["target"],
            options["gold"],
            options["names"],
            *options["lexicon"],
        ],
    )
    with progress_bar() as progress:
        yield options | {"skip_steps": options["skip_steps"] or None, "progress": progress}
