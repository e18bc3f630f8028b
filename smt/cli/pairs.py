"""`pairs`."""

import click

from bitext.formats.registry import TABLE_FORMATS, output_format
from smt.cli.file_options import columns_option, language_codes_option
from smt.cli.options import encoding_option, output_option

split_option = click.option(
    "--split",
    nargs=2,
    metavar="SOURCE_FILE TARGET_FILE",
    help="Write the pairs as two files that match line by line.",
)


@click.command()
@click.argument("source")
@click.argument("target", required=False)
@columns_option
@split_option
@click.option(
    "--format",
    "style",
    type=click.Choice(("text", *TABLE_FORMATS)),
    help="[default: the output's suffix, else text]",
)
@language_codes_option()
@output_option
@encoding_option
def pairs(
    source: str,
    target: str | None,
    columns: tuple[str, str] | None,
    split: tuple[str, str] | None,
    style: str | None,
    language_codes: tuple[str, str] | None,
    output: str | None,
    encoding: str,
) -> None:
    """Write the pairs of any parallel text as plain lines, or in another format.

    SOURCE may be TMX, XLIFF, PO, CSV, TSV, JSON, a workbook or a folder. The lines are those whose
    tokens the links of `align` count. As text, each has ' ||| ' between its sides.

    \b
    Example:
      smt-suite pairs memory.tmx --columns en ar --split corpus.en corpus.ar
      smt-suite pairs locale/ --columns en ar -o memory.tmx
    """
    from bitext import parallel
    from bitext.formats.folders import files_in
    from bitext.formats.pair_writer import PAIR_FORMATS, write_pairs
    from bitext.storage.output import check_outputs

    if split and (output or style):
        raise click.UsageError("give --split without -o or --format")
    check_outputs(split or (output,), [*files_in(source), *files_in(target or source), source])
    blocks = parallel.read_pair_blocks(source, target, encoding, columns)
    if split:
        write_pairs(blocks, *split)
        return
    style = output_format(output, PAIR_FORMATS, style)
    if style in ("tmx", "tbx") and not language_codes:
        language_codes = parallel.language_codes(source, target, encoding, columns)
    write_pairs(blocks, output, languages=language_codes, style=style)
