"""`align`, `lexicon` and `aligner-train`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any

import click

from smt.cli.file_options import columns_option, table_options
from smt.cli.options import (
    encoding_option,
    output_option,
    overwrite_option,
    progress_bar,
    resource_options,
    threads_option,
    together,
)
from smt.transliterators import BACKENDS

# Spelled out, and checked by a test, so that `--help` need not import the aligner.
METHODS = ("hybrid", "rules", "statistical")
LANGUAGES = ("auto", "en-ar", "other")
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
FORMATS = ("links", "jsonl", "giza", "wpt", "html", "words")
KINDS = ("word", "compound", "name")

_lexicon_option = click.option(
    "--lexicon",
    metavar="FILE",
    multiple=True,
    help="A dictionary or glossary, in TSV, CSV or TBX. Repeat for several.",
)
_encoder_option = click.option(
    "--encoder",
    metavar="NAME",
    help="The encoder for embeddings, by name or folder.  [default: sentence-transformers/LaBSE]",
)
aligner_options = together(
    click.option("--method", type=click.Choice(METHODS), help="[default: hybrid]"),
    click.option(
        "--languages",
        type=click.Choice(LANGUAGES),
        help="Whether the text is English and Arabic, in either order.  [default: auto]",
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
    _lexicon_option,
    click.option(
        "--embeddings", is_flag=True, default=None, help="Add a neural encoder's evidence; slow."
    ),
    _encoder_option,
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
        help="Keep links more probable than this.  [default: hybrid 0.6, statistical 0.5]",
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
    from bitext.output import check_output

    check_output(
        output, [options["source"], options["target"], options["gold"], *options["lexicon"]]
    )
    with progress_bar() as progress:
        yield options | {"skip_steps": options["skip_steps"] or None, "progress": progress}


@click.command()
@aligning
@click.option("--format", "style", type=click.Choice(FORMATS), default="links", show_default=True)
def align(style: str, output: str | None, **options: Any) -> None:
    """Link the words of parallel text.

    Give two files that match line by line, or one with both sides: lines with ' ||| ' or a tab,
    CSV, JSON Lines, TMX or XLIFF. Each pair gets one line of links i-j: 0-based positions of its
    space-separated tokens, source first.

    \b
    Example:
      smt-suite align corpus.en corpus.ar -o corpus.links --save model
    """
    from aligner.formats import write_parts
    from aligner.inputs import Input
    from aligner.view.page import check_page_size
    from bitext.output import open_output
    from smt.aligning import WordAligner, split_options

    with aligning_options(output, options) as given:
        texts = given.pop("source"), given.pop("target")
        if style == "html":
            text = Input(*texts, given["encoding"], given["conllu"], given["columns"])
            for lines in text.count_lines():
                check_page_size(lines)
        chosen, call = split_options(given)
        aligner = WordAligner(**chosen)
        with open_output(output) as file:
            write_parts(file, style, lambda then: aligner.align_parts(*texts, then=then, **call))


@click.command()
@aligning
@click.option(
    "--forms",
    type=click.Choice(["lemma", "surface"]),
    default="lemma",
    show_default=True,
    help="Give lemmas, or words as they were written.",
)
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(KINDS),
    multiple=True,
    default=KINDS,
    help="List only this kind. Repeat for several.",
)
@click.option("--function-words", is_flag=True, help="List function words and clitics too.")
@click.option("--min-count", default=1, show_default=True, help="Leave out rarer pairs.")
@click.option("--min-weight", default=0.0, show_default=True, help="Leave out weaker pairs.")
@table_options
def lexicon(
    style: str | None,
    language_codes: tuple[str, str] | None,
    forms: str,
    output: str | None,
    **options: Any,
) -> None:
    """Mine pairs of words, compounds and names from parallel text.

    The text is aligned as by `align`. The result is a table of source, target, kind, count and
    weight, surest first, which `--lexicon` reads.

    \b
    Example:
      smt-suite lexicon corpus.en corpus.ar --min-weight 0.2 -o lexicon.tsv
      smt-suite lexicon memory.tmx --forms surface --min-count 2 -o glossary.tbx
    """
    from aligner.lexicon.mining import HEADER, lexicon_rows
    from bitext.parallel import language_codes as codes_in
    from bitext.table_writer import table_style, write_table
    from smt.mining import mine_lexicon

    with aligning_options(output, options) as given:
        if table_style(output, style) == "tbx" and not language_codes:
            files = options["source"], options["target"]
            language_codes = codes_in(*files, options["encoding"], options["columns"])
        with closing(mine_lexicon(surface=forms == "surface", **given)) as pairs:
            first = list(islice(pairs, 1))  # Bad input stops the run before the header is written.
            write_table(output, HEADER, lexicon_rows(chain(first, pairs)), style, language_codes)


@click.command()
@click.argument("english")
@click.argument("arabic")
@click.option("--gold", metavar="FILE", required=True, help="Links for the first lines.")
@click.option(
    "--teach",
    metavar="N",
    type=click.IntRange(min=2),
    required=True,
    help="How many lines after those the encoder labels.",
)
@_lexicon_option
@_encoder_option
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write.")
@overwrite_option
@encoding_option
@threads_option
def aligner_train(
    english: str,
    arabic: str,
    gold: str,
    teach: int,
    lexicon: tuple[str, ...],
    encoder: str | None,
    output: str,
    overwrite: bool,
    encoding: str,
    threads: int | None,
) -> None:
    """Make the word model, lexicon and scorers that ship in aligner/data/model.

    This is for maintainers, and needs the embeddings extra.

    \b
    Example:
      smt-suite aligner-train all.en all.ar --gold dev.links --teach 14000 -o model
    """
    from aligner import Aligner, read_glossary
    from aligner.pretraining import pretrain
    from bitext.folders import check_destination, hash_lines
    from bitext.links import read_link_file
    from bitext.parallel import read_pairs
    from bitext.shards import Workers
    from smt.aligning import DEFAULT_ENCODER, load_encoder
    from smt.transliterators import load_transliterator

    check_destination(output, overwrite)
    pairs = list(read_pairs(english, arabic, encoding))
    labelled = read_link_file(gold, encoding=encoding)
    glossary = [entry for file in lexicon for entry in read_glossary(file, encoding)]
    teacher = Aligner(
        transliterator=load_transliterator(),
        glossary=glossary,
        encoder=load_encoder(encoder or DEFAULT_ENCODER),
    )
    with progress_bar() as progress:
        knowledge = pretrain(teacher, pairs, labelled, teach, Workers(threads, progress))
    knowledge.save(output, {"pairs": hash_lines(map("\t".join, pairs))}, overwrite)
