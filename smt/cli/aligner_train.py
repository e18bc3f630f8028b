"""`aligner-train`."""

import click

from smt.cli.aligner_options import encoder_option, lexicon_option
from smt.cli.options import (
    encoding_option,
    overwrite_option,
    progress_bar,
    threads_option,
)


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
@lexicon_option
@encoder_option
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
    """Make the word model, lexicon and scorers that English-Arabic alignment starts from.

    Use the folder with `align --pretrained`. This needs the embeddings extra.

    \b
    Example:
      smt-suite aligner-train all.en all.ar --gold dev.links --teach 14000 -o model
    """
    from aligner import Aligner, read_glossary
    from aligner.embeddings.files import DEFAULT_ENCODER
    from aligner.pipeline.pretraining import pretrain
    from bitext.links import read_link_file
    from bitext.parallel import read_pairs
    from bitext.runtime.workers import Workers
    from bitext.storage.digests import hash_lines
    from bitext.storage.swapping import check_destination
    from smt.api.aligning import load_encoder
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
        pretrained = pretrain(teacher, pairs, labelled, teach, Workers(threads, progress))
    pretrained.save(output, {"pairs": hash_lines(map("\t".join, pairs))}, overwrite)
