"""`analyze`, and the commands that train its models."""

from typing import Any

import click

from smt.cli.aligner_options import segmenter_option
from smt.cli.options import encoding_option, output_option, overwrite_option, threads_option

_folder_option = click.option(
    "-o", "--output", metavar="DIR", required=True, help="The model folder to write."
)
_lexicon_option = click.option(
    "--lexicon",
    "lexicons",
    metavar="FILE",
    multiple=True,
    help="English, Arabic and part of speech (n, v, a or r), as TSV or CSV. Repeatable.",
)


@click.command()
@click.argument("file")
@click.option("--language", metavar="TAG", help="A tag or a language folder.  [default: detected]")
@click.option("--model", metavar="DIR", help="A folder from analyzer-train, not the shipped model.")
@segmenter_option
@encoding_option
@output_option
@threads_option
def analyze(
    file: str,
    language: str | None,
    model: str | None,
    segmenter: str | None,
    encoding: str,
    output: str | None,
    threads: int | None,
) -> None:
    """Write the clitics, lemmas, tags, names and compounds of English or Arabic as CoNLL-U.

    FILE has one sentence on each line, raw or tokenised; - is standard input.

    \b
    Example:
      echo "وصل وزير الخارجية إلى بغداد." | smt-suite analyze -
    """
    from aligner.analysis.conllu_writer import conllu_blocks
    from bitext.formats.registry import output_format
    from bitext.storage.output import check_output, open_output
    from bitext.text.lines import read_lines
    from smt.api.analyzing import analyze as analyze_text

    output_format(output, ("conllu",))
    check_output(output, [file])
    lines = list(read_lines(file, encoding))
    analysis = analyze_text(lines, language, model=model, segmenter=segmenter, threads=threads)
    with open_output(output) as stream:
        stream.buffer.writelines(block.utf8 for block in conllu_blocks(lines, analysis, threads))


@click.command("segmenter-train")
@click.argument("treebanks", metavar="TREEBANK...", nargs=-1, required=True)
@click.option(
    "--romanized",
    metavar="FILE",
    multiple=True,
    help="Arabic word, ALA-LC romanisation and count, as TSV or CSV. Repeatable.",
)
@_lexicon_option
@click.option("--names", metavar="FILE", multiple=True, help="One name a line. Repeatable.")
@click.option("--text", metavar="FILE", multiple=True, help="Plain Arabic text. Repeatable.")
@_folder_option
@overwrite_option
@encoding_option
def segmenter_train(
    treebanks: tuple[str, ...],
    romanized: tuple[str, ...],
    lexicons: tuple[str, ...],
    names: tuple[str, ...],
    text: tuple[str, ...],
    output: str,
    overwrite: bool,
    encoding: str,
) -> None:
    """Learn where to cut Arabic clitics, from CoNLL-U treebanks and word lists.

    \b
    Example:
      smt-suite segmenter-train ar.conllu --names names.txt --text news.ar -o segmenter
    """
    from bitext.segmenter.training import train_segmenter
    from bitext.storage.swapping import check_destination

    check_destination(output, overwrite)
    train_segmenter(treebanks, romanized, lexicons, names, text, encoding).save(output, overwrite)


@click.command("analyzer-train")
@click.argument("treebank")
@click.option("--language", metavar="TAG", help="A tag or a language folder.  [default: detected]")
@_lexicon_option
@click.option("--persons", metavar="FILE", help="Given names and surnames, one a line.")
@click.option("--places", metavar="FILE", help="Names of places, one a line.")
@click.option(
    "--labelled-names",
    metavar="FILE",
    help="A token and its label (B-PER, I-LOC, O...) a line; a blank line ends a sentence.",
)
@click.option("--text", metavar="FILE", help="Plain text, for word statistics.")
@click.option("--translation", metavar="FILE", help="The English of an Arabic --text.")
@click.option("--links", metavar="FILE", help="The output of `align TRANSLATION TEXT`.")
@_folder_option
@overwrite_option
@encoding_option
def analyzer_train(
    treebank: str, output: str, overwrite: bool, encoding: str, **files: Any
) -> None:
    """Learn tags, lemmas and name classes from a CoNLL-U treebank.

    Name classes come from --labelled-names or, for Arabic, from the links to a translation.

    \b
    Example:
      smt-suite analyzer-train ar.conllu --lexicon words.tsv -o analyzer
      smt-suite analyze news.ar --model analyzer
    """
    from aligner.analysis.training import TrainingFiles, train_analyzer
    from bitext.storage.swapping import check_destination

    check_destination(output, overwrite)
    given = {name: file for name, file in files.items() if file is not None}
    train_analyzer(TrainingFiles(treebank, **given), encoding).save(output, overwrite)
