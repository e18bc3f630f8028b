"""`project`."""

from typing import Any

import click

from smt.cli.aligner_options import aligner_options, aligning_options

SCHEMES = ("bio", "iob1", "bioes", "bilou", "io", "tags", "markup")
STYLES = ("columns", "conllu", "spacy", "doccano", "label-studio", "markup")


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("--links", metavar="FILE", help="Use these links instead of aligning.")
@click.option(
    "--column",
    metavar="N",
    help="The labels' column, from 1; in CoNLL-U also lemma, upos, xpos, feats, deprel, or a key "
    "of MISC.  [default: upos, or the last column with spans, or the last]",
)
@click.option(
    "--scheme",
    type=click.Choice(SCHEMES, case_sensitive=False),
    help="How labels mark spans; tags have none. Bare classes are converted to it. markup says "
    "that SOURCE has inline tags.  [default: as SOURCE shows]",
)
@click.option(
    "--format",
    "style",
    type=click.Choice(STYLES, case_sensitive=False),
    help="The form of the output.  [default: as its suffix says, else SOURCE's]",
)
@click.option("--tokenize", is_flag=True, help="Split punctuation from TARGET's words.")
@click.option(
    "--fill/--no-fill",
    default=True,
    help="Give an unlinked word the tag that it has elsewhere.  [default: on]",
)
@aligner_options
def project(output: str | None, style: str | None, **options: Any) -> None:
    """Carry labels, spans or inline tags from a text to its translation.

    SOURCE has a token and its label on each line, as in CoNLL and CoNLL-U; or JSON records with
    character offsets, as spaCy, doccano and Label Studio keep them; or sentences with inline tags.
    TARGET has a sentence on each line, or is in columns or JSON too.

    \b
    Example:
      smt-suite project english.bio arabic.txt --tokenize -o arabic.bio
      smt-suite project english.jsonl arabic.txt -o arabic.jsonl
      smt-suite project tagged.en plain.ar -o tagged.ar
    """
    import smt
    from aligner.projection.projected import SUFFIX_FORMATS
    from bitext.formats.registry import output_format
    from bitext.storage.output import check_output

    output_format(output, SUFFIX_FORMATS)
    check_output(output, [options["links"]])
    with aligning_options(output, options) as given:
        projected = smt.project(**given)
    projected.write(output, style)
