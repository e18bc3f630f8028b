"""The commands that transliterate names, and train and measure a transliterator."""

import json
from typing import Literal

import click

from bitext.errors import UserError
from bitext.output import check_output, open_output
from bitext.text import read_lines
from smt.cli.options import (
    encoding_option,
    output_option,
    overwrite_option,
    progress_bar,
    threads_option,
)

_NAMES_AT_A_TIME, _NAMES_PER_SHARD = 20_000, 500

_backend_option = click.option(
    "--backend",
    type=click.Choice(["fsa"]),
    default="fsa",
    show_default=True,
    help="The kind of transliterator: fsa is the finite-state one.",
)
_model_option = click.option(
    "--model", metavar="DIR", help="A folder made by translit-train.  [default: the shipped model]"
)
_SCRIPTS = click.Choice(["latin", "arabic"])
_TOP = click.IntRange(1, 1000)


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--top", type=_TOP, default=1, show_default=True, help="Spellings for each name.")
@_backend_option
@_model_option
@encoding_option
@output_option
@threads_option
def translit(
    names: tuple[str, ...],
    top: int,
    backend: str,
    model: str | None,
    encoding: str,
    output: str | None,
    threads: int | None,
) -> None:
    """Spell Arabic-script names in Latin letters, and Latin ones in Arabic.

    With no NAME, names are read from standard input, one a line. Each row of the output has the
    name, a spelling and its probability, between tabs, best first.

    \b
    Example:
      smt-suite translit --top 3 "عبد الرشيد" Kosovo
    """
    from bitext.shards import map_shards
    from bitext.vocabulary import in_blocks
    from smt.transliterators import load_transliterator

    check_output(output)
    if any("\ud800" <= character <= "\udfff" for character in "".join(names)):
        raise UserError("a NAME is not in this terminal's encoding. Pipe it in, with --encoding")
    transliterator = load_transliterator(backend, model)
    lines = names or read_lines("-", encoding)

    def rows(shard: list[str]) -> str:
        return "".join(
            f"{name}\t{spelling.text}\t{spelling.probability:.4g}\n"
            for name, spellings in zip(shard, transliterator.transliterate(shard, top), strict=True)
            for spelling in spellings
        )

    with open_output(output) as file:
        # A tab or a line break inside a name would break the output's rows.
        for batch in in_blocks((" ".join(name.split()) for name in lines), _NAMES_AT_A_TIME):
            file.writelines(map_shards(rows, in_blocks(batch, _NAMES_PER_SHARD), threads))


@click.command()
@click.argument("pairs")
@click.option("-o", "--output", metavar="DIR", required=True, help="The model folder to write.")
@click.option("--frequencies", metavar="FILE", help="Rows of a name and how often it occurs.")
@click.option("--rules", metavar="FILE", help="An edited copy of the shipped rule file.")
@_backend_option
@click.option(
    "--to", type=_SCRIPTS, expose_value=False, help="An fsa model learns both directions anyway."
)
@encoding_option
@overwrite_option
def translit_train(
    pairs: str,
    output: str,
    frequencies: str | None,
    rules: str | None,
    backend: str,
    encoding: str,
    overwrite: bool,
) -> None:
    """Learn a transliterator's weights from pairs of names.

    Each row of PAIRS has a name in both scripts, in either order, and perhaps a count, between
    tabs, commas or semicolons.

    \b
    Example:
      smt-suite translit-train pairs.tsv -o my-names
    """
    from bitext.folders import check_destination
    from fsa_translit import read_frequencies, read_pairs, read_rules, train

    check_destination(output, overwrite)
    with progress_bar() as progress:
        model = train(
            read_pairs(pairs, encoding),
            read_frequencies(frequencies, encoding) if frequencies else None,
            read_rules(rules) if rules else None,
            progress,
        )
    model.save(output, overwrite)


@click.command()
@click.argument("pairs")
@click.option("--to", type=_SCRIPTS, default="latin", show_default=True, help="Script to write.")
@click.option("--top", type=_TOP, default=10, show_default=True, help="The k of top-k and MRR.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@_backend_option
@_model_option
@encoding_option
@output_option
def translit_eval(
    pairs: str,
    to: Literal["latin", "arabic"],
    top: int,
    as_json: bool,
    backend: str,
    model: str | None,
    encoding: str,
    output: str | None,
) -> None:
    """Measure a transliterator on pairs of names: WER, CER, top-k and MRR.

    Each is given per row, and per distinct name against any spelling that PAIRS has for it. Case,
    accents, vowel marks, spaces, hyphens and apostrophes are ignored.

    \b
    Example:
      smt-suite translit-eval test.tsv --to arabic --model my-names
    """
    from fsa_translit import evaluate, read_pairs
    from smt.transliterators import load_transliterator

    check_output(output, [pairs])
    rows = read_pairs(pairs, encoding)
    scores = evaluate(load_transliterator(backend, model), rows, to, top)._asdict()
    with open_output(output) as file:
        if as_json:
            print(json.dumps({name: row._asdict() for name, row in scores.items()}), file=file)
            return
        print(f"{'':12}{'items':>8}{'WER':>8}{'CER':>8}{f'top-{top}':>9}{'MRR':>8}", file=file)
        for name, (items, wer, cer, top_k, mrr) in scores.items():
            label = name.replace("_", " ")
            print(f"{label:12}{items:8}{wer:8.2f}{cer:8.2f}{top_k:9.2f}{mrr:8.3f}", file=file)
