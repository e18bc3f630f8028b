"""The commands that transliterate names, and train and measure a transliterator."""

import json
from typing import Any, Literal

import click

from bitext.errors import UserError
from bitext.formats.registry import TABLE_FORMATS, output_format
from bitext.storage.output import check_output, open_output
from bitext.text.lines import check_one_stdin, from_system, read_lines
from neural.settings import ARCHITECTURES
from smt.cli.file_options import table_options
from smt.cli.options import (
    encoding_option,
    output_option,
    overwrite_option,
    progress_bar,
    threads_option,
    together,
)
from smt.transliterators import BACKENDS, SCHEMES, load_scheme, load_transliterator

_NAMES_AT_A_TIME = 20_000

_SCRIPTS = click.Choice(["latin", "arabic", "other"])
_LEVELS = click.Choice(["none", "own", "joined"])
_TOP = click.IntRange(1, 1000)
_device_option = click.option(
    "--device", type=click.Choice(["cpu", "cuda"]), help="For neural.  [default: cuda if present]"
)
_model_options = together(
    click.option(
        "--backend",
        type=click.Choice(BACKENDS),
        help="Finite-state, neural or phrase-based.  [default: that of --model, or fsa]",
    ),
    click.option(
        "--model",
        metavar="DIR",
        help="A folder made by translit-train.  [default: the shipped model]",
    ),
    click.option(
        "--gazetteer/--no-gazetteer",
        default=None,
        help="Look well-known names up before asking the model.  [default: with a shipped model]",
    ),
    click.option(
        "--rescore",
        type=_LEVELS,
        help="For neural and psmt. none is the model alone; own adds its reverse direction and "
        "name frequencies; joined adds the automaton.  [default: as trained]",
    ),
    click.option(
        "--beam", type=_TOP, help="For neural and psmt.  [default: 5, or twice a --top over 3]"
    ),
    _device_option,
    threads_option,
)


def _side(_: click.Context, __: click.Parameter, script: str | None) -> str | None:
    """With another pair of scripts, the second takes the place of Arabic."""
    return "arabic" if script == "other" else script


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--top", type=_TOP, default=1, show_default=True, help="Spellings for each name.")
@click.option("--names", "own_names", metavar="FILE", help="Your own spellings, which come first.")
@click.option(
    "--exonyms", is_flag=True, help="Give a place's own name in the other language, such as Cairo."
)
@click.option(
    "--scheme",
    type=click.Choice(SCHEMES, case_sensitive=False),
    help="Follow a standard. icao and buckwalter are also read back into Arabic.",
)
@_model_options
@table_options
@encoding_option
@output_option
def translit(
    names: tuple[str, ...],
    top: int,
    own_names: str | None,
    exonyms: bool,
    scheme: str | None,
    style: str | None,
    language_codes: tuple[str, str] | None,
    encoding: str,
    output: str | None,
    **model: Any,
) -> None:
    """Spell Arabic-script names in Latin letters, and Latin ones in Arabic.

    With no NAME, names are read from standard input, one a line. Each row of the output has the
    name, a spelling and its probability, between tabs, best first.

    \b
    Example:
      smt-suite translit --top 3 "عبد الرشيد" Kosovo
      smt-suite translit --scheme ala-lc "عبد الرشيد"
      smt-suite translit --backend neural < names.txt
    """
    from bitext.formats.table_writer import write_table
    from bitext.text.vocabulary import in_blocks

    output_format(output, TABLE_FORMATS, style)
    check_output(output, [own_names])
    check_one_stdin(own_names, None if names else "-")
    names = tuple(map(from_system, names))
    if "\ufffd" in "".join(names):
        raise UserError("a NAME is not in this terminal's encoding. Pipe it in, with --encoding")
    if scheme is not None:
        for option, value in (model | {"exonyms": exonyms or None, "threads": None}).items():
            if value is not None:
                raise UserError(f"--scheme has rules of its own, so --{option} cannot go with it")
    transliterator = (
        load_transliterator(names=own_names, exonyms=exonyms, encoding=encoding, **model)
        if scheme is None
        else load_scheme(scheme, names=own_names, encoding=encoding)
    )
    lines = names or read_lines("-", encoding)
    # A tab or a line break inside a name would break the output's rows.
    batches = in_blocks((" ".join(name.split()) for name in lines), _NAMES_AT_A_TIME)
    rows = (
        (name, spelling.text, f"{spelling.probability:.4g}")
        for batch in batches
        for name, spellings in zip(batch, transliterator.transliterate(batch, top), strict=True)
        for spelling in spellings
    )
    header = "name", "spelling", "probability"
    write_table(output, header, rows, style, language_codes, tsv_header=False)


@click.command()
@click.argument("pairs")
@click.option("-o", "--output", metavar="DIR", required=True, help="The model folder to write.")
@click.option("--backend", type=click.Choice(BACKENDS), default="fsa", show_default=True)
@click.option(
    "--to",
    type=_SCRIPTS,
    callback=_side,
    help="Learn to write only this script. fsa and the lstm network learn both directions anyway.",
)
@click.option("--frequencies", metavar="FILE", help="Rows of a name and how often it occurs.")
@click.option("--rules", metavar="FILE", help="An edited copy of the shipped rule file.")
@click.option(
    "--dev",
    metavar="FILE",
    help="Pairs like those to come, to stop and tune on.  [default: a twentieth of PAIRS]",
)
@click.option(
    "--rescore",
    type=_LEVELS,
    help="The highest level of translit's --rescore.  [default: joined for lstm, else none]",
)
@click.option("--seed", type=int, help="[default: 0]")
@click.option(
    "--architecture",
    type=click.Choice(ARCHITECTURES),
    help="The seq2seq ones are the paper's GRUs, with its sizes.  [default: lstm]",
)
@click.option("--hidden", type=int, help="Units in a layer.  [default: 192; the paper's 150]")
@click.option("--embedding", type=int, help="Numbers for a letter.  [default: 64; the paper's 10]")
@click.option("--epochs", type=int, help="[default: 12; for lstm on under 40,000 pairs, 30]")
@click.option(
    "--patience", type=int, help="Epochs with no gain on dev to stop after.  [default: 4]"
)
@click.option(
    "--batch", type=int, help="Words in a step.  [default: up to 384; for a GRU, up to 256]"
)
@click.option("--dropout", type=float, help="[default: 0.15; on few pairs 0.3; the paper's 0]")
@click.option("--learning-rate", type=float, help="At its peak.  [default: 0.005; for a GRU 0.01]")
@click.option(
    "--adapt/--no-adapt",
    default=None,
    help="Fine-tune on dev and on the pairs most like it.  [default: for lstm with --dev]",
)
@click.option("--start-from", metavar="DIR", help="Begin with this model's weights; or 'shipped'.")
@click.option(
    "--checkpoint", metavar="FILE", help="Save here after each epoch, and resume from it."
)
@click.option("--plot", metavar="FILE", help="Draw the learning curve, as .png, .svg or .pdf.")
@_device_option
@click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")
@encoding_option
@overwrite_option
def translit_train(**options: Any) -> None:
    """Learn a transliterator from pairs of names.

    Each row of PAIRS has a name in both scripts, in either order, and perhaps a count and the word
    native or foreign, between tabs, commas or semicolons. The neural and psmt backends take any
    two scripts. The options from --dev to --seed are for those two, and from --architecture to
    --device for neural.

    \b
    Examples:
      smt-suite translit-train pairs.tsv -o my-names
      smt-suite translit-train pairs.tsv -o my-network --backend neural --dev dev.tsv
    """
    from smt.api.translit_training import train_transliterator

    with progress_bar() as progress:
        train_transliterator(progress=progress, **options)


@click.command()
@click.argument("pairs")
@click.option(
    "--to",
    type=_SCRIPTS,
    callback=_side,
    help="Script to write.  [default: latin, if the model can]",
)
@click.option("--top", type=_TOP, default=10, show_default=True, help="The k of top-k and MRR.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@_model_options
@encoding_option
@output_option
def translit_eval(
    pairs: str,
    to: Literal["latin", "arabic"] | None,
    top: int,
    as_json: bool,
    encoding: str,
    output: str | None,
    **model: Any,
) -> None:
    """Measure a transliterator on pairs of names: WER, CER, top-k and MRR.

    Each is given per row, and per distinct name against any spelling that PAIRS has for it. Case,
    accents, vowel marks, spaces, hyphens and apostrophes are ignored.

    \b
    Example:
      smt-suite translit-eval test.tsv --to arabic --model my-names
    """
    from fsa_translit import evaluate, read_pairs
    from fsa_translit.names.writing import RuleWriting

    as_json = output_format(output, ("text", "json"), "json" if as_json else None) == "json"
    check_output(output, [pairs])
    transliterator = load_transliterator(**model)
    rows = read_pairs(pairs, encoding, not isinstance(transliterator.writing, RuleWriting))
    scores = evaluate(transliterator, rows, to or transliterator.directions[0], top)._asdict()
    with open_output(output) as file:
        if as_json:
            print(json.dumps({name: row._asdict() for name, row in scores.items()}), file=file)
            return
        print(f"{'':12}{'items':>8}{'WER':>8}{'CER':>8}{f'top-{top}':>9}{'MRR':>8}", file=file)
        for name, (items, wer, cer, top_k, mrr) in scores.items():
            label = name.replace("_", " ")
            print(f"{label:12}{items:8}{wer:8.2f}{cer:8.2f}{top_k:9.2f}{mrr:8.3f}", file=file)
