"""`moses-train`, `translate` and `prepare`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import click

from smt.cli.file_options import CommandWithTextOptions, columns_option, parallel_text_option
from smt.cli.options import (
    encoding_option,
    output_option,
    overwrite_option,
    progress_bar,
    resource_options,
)
from smt.transliterators import BACKENDS


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """Whatever the user left out keeps the library's default."""
    return {name: value for name, value in options.items() if value is not None}


def _write_answers(output: str | None, lines: Iterable[str], source: str) -> None:
    """Whoever feeds a pipe may wait for each answer before sending more."""
    from bitext.storage.output import open_output
    from bitext.text.lines import is_at_hand

    flush = not is_at_hand(source)
    with open_output(output) as file:
        for line in lines:
            print(line, file=file, flush=flush)


@click.command("moses-train", cls=CommandWithTextOptions)
@click.argument("source")
@click.argument("target", required=False)
@click.option("-o", "--output", metavar="DIR", required=True, help="The model folder to make.")
@click.option("--mono", metavar="FILE", multiple=True, help="More target text. May be repeated.")
@parallel_text_option("--tune", help="Text to tune on.  [default: pairs held out of the corpus]")
@click.option("--no-tune", is_flag=True, help="Keep the starting weights.")
@click.option("--tune-rounds", type=int, help="The most rounds of tuning.  [default: 8]")
@click.option(
    "--optimizer", type=click.Choice(["mira", "mert"]), help="[default: mira; mert if --plain]"
)
@click.option("--seed", type=int, help="For tuning and the held-out pairs.  [default: 0]")
@click.option("--lexicon", metavar="FILE", help="A glossary, or the output of `lexicon`.")
@parallel_text_option("--mine", help="Further text to mine word, compound and name pairs from.")
@click.option("--with-translit", is_flag=True, help="Mine such pairs from the corpus itself.")
@click.option(
    "--lexicon-as",
    type=click.Choice(["pairs", "table", "both"]),
    help="--lexicon as training pairs, weights in the phrase table, or both.  [default: both]",
)
@click.option("--tokenized", is_flag=True, help="The text is already tokenised, cased and clean.")
@click.option("--source-lang", metavar="CODE", help="Its language.  [default: detected]")
@click.option("--target-lang", metavar="CODE", help="Its language.  [default: detected]")
@click.option("--max-length", type=int, help="Leave out pairs of more words.  [default: 150]")
@click.option(
    "--segment",
    type=click.Choice(["clitics", "bpe", "none"]),
    help="How to cut words.  [default: clitics for Arabic, else none]",
)
@click.option("--bpe-merges", type=int, help="For each language.  [default: 10000]")
@click.option(
    "--aligner",
    type=click.Choice(["hybrid", "statistical", "giza"]),
    help="giza needs --engine moses.  [default: hybrid]",
)
@click.option("--links", metavar="FILE", help="Your own links, instead of an aligner's.")
@click.option("--lm", metavar="FILE", help="Your own ARPA language model.")
@click.option("--order", type=int, help="Of the language model.  [default: 6]")
@click.option("--max-phrase-length", type=int, help="In tokens.  [default: 7]")
@click.option(
    "--smoothing",
    type=click.Choice(["none", "good-turing", "kneser-ney"]),
    help="Of phrase probabilities.  [default: good-turing]",
)
@click.option(
    "--prune/--no-prune",
    default=None,
    help="Leave out most phrase pairs that occur only once and, unless --plain, the tables' text "
    "files.  [default: above 10 million tokens]",
)
@click.option("--distortion-limit", type=int, help="0 means no reordering.  [default: 6]")
@click.option("--plain", is_flag=True, help="A weaker, quicker model that any Moses can load.")
@click.option("--engine", type=click.Choice(["builtin", "moses"]), help="[default: builtin]")
@click.option("--moses-home", metavar="DIR", help="An installed Moses.  [default: $MOSES_HOME]")
@columns_option
@overwrite_option
@resource_options
@encoding_option
def moses_train(source: str, target: str | None, no_tune: bool, **options: Any) -> None:
    """Train and tune a phrase-based translation system.

    SOURCE and TARGET match line by line, or SOURCE holds both sides, as a TMX or CSV file does.
    Run a stopped command again to resume it.

    \b
    Example:
      smt-suite moses-train train.en train.ar -o en-ar --mono news.ar --tune dev.en dev.ar
    """
    import smt
    from bitext.runtime.forking import forking_allowed

    if no_tune:
        if options["tune"] or options["tune_rounds"]:
            raise click.UsageError("--no-tune does not go with --tune or --tune-rounds")
        options["tune_rounds"] = 0
    with progress_bar() as progress, forking_allowed():
        smt.moses_train(source, target, progress=progress, **_given(options))


@click.command()
@click.argument("model")
@click.argument("file", default="-")
@click.option(
    "--glossary", metavar="FILE", multiple=True, help="Terms to enforce. May be repeated."
)
@click.option("--names", metavar="FILE", help="Your own spellings of names, in two columns.")
@click.option(
    "--xml-input",
    type=click.Choice(["exclusive", "inclusive", "constraint", "ignore", "pass-through"]),
    help="How to read Moses' translation=, <wall/> and <zone>.  [default: exclusive]",
)
@click.option(
    "--unknown",
    type=click.Choice(["translit", "copy", "drop"]),
    help="translit spells unknown names, translates other words by their relatives, and copies "
    "the rest.  "
    "[default: translit]",
)
@click.option(
    "--translit-backend", type=click.Choice(BACKENDS), help="[default: that of the folder, or fsa]"
)
@click.option("--translit-model", metavar="DIR", help="A folder from translit-train.")
@click.option("--nbest", type=int, metavar="N", help="Write N-best lists in Moses' format instead.")
@click.option("--pop-limit", type=int, help="More is slower and searches better.  [default: 300]")
@click.option("--distortion-limit", type=int, help="[default: the model's]")
@click.option("--binarize", is_flag=True, help="Save text tables in a form that loads at once.")
@output_option
@resource_options
@encoding_option
def translate(
    model: str, file: str, nbest: int | None, output: str | None, encoding: str, **options: Any
) -> None:
    """Translate each line of FILE, or of standard input.

    MODEL is a folder from moses-train, or the moses.ini of a plain phrase-based model.

    \b
    Example:
      smt-suite translate en-ar article.en -o article.ar
    """
    from bitext.formats.registry import format_of, output_format
    from bitext.runtime.forking import forking_allowed
    from bitext.storage.output import check_output
    from smt import Translator
    from smt.translation.model_folder import model_files

    if format_of(output) != format_of(file):  # A page's lines may go to another page.
        output_format(output)
    check_output(output, [*model_files(model), file, *options["glossary"], options["names"]])
    options["glossary"] = options["glossary"] or None
    translator = Translator(model, encoding=encoding, **_given(options))
    with progress_bar() as progress, forking_allowed():
        if nbest is None:
            lines = translator.stream(file, encoding, progress)
        else:
            lines = (c.in_moses_format() for c in translator.nbest(file, nbest, encoding, progress))
        _write_answers(output, lines, file)


@click.command()
@click.argument("model")
@click.argument("file", default="-")
@click.option("--target", is_flag=True, help="FILE is in the target language.")
@click.option("--undo", is_flag=True, help="Turn the model's tokens back into ordinary text.")
@output_option
@encoding_option
def prepare(
    model: str, file: str, target: bool, undo: bool, output: str | None, encoding: str
) -> None:
    """Turn ordinary text into MODEL's tokens, as Moses' own decoder needs them.

    \b
    Example, inside the model folder:
      smt-suite prepare . article.en | moses -f moses.ini | smt-suite prepare . --target --undo
    """
    from bitext import split_tokens
    from bitext.formats.registry import output_format
    from bitext.storage.output import check_output
    from bitext.text.lines import read_line_blocks
    from smt.translation.model_folder import find_config, load_preparers, model_files

    output_format(output)
    check_output(output, [*model_files(model), file])
    preparer = load_preparers(find_config(model).parent)[target]
    preparer = replace(preparer, classes=False)  # Moses must see a literal itself, to copy it.
    blocks = read_line_blocks(file, encoding)
    if undo:
        lines = (
            line for block in blocks for line in preparer.restore(list(map(split_tokens, block)))
        )
    else:
        lines = (" ".join(tokens) for block in blocks for tokens in preparer.prepare_lines(block))
    _write_answers(output, lines, file)
