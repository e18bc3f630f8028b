"""Options that say how files are read and written."""

import click

from smt.cli.options import together

columns_option = click.option(
    "--columns",
    nargs=2,
    metavar="SOURCE TARGET",
    help="The two columns, keys or language codes to read from one CSV, TSV, JSON Lines, TMX or "
    "XLIFF file. Needed only where it holds more than two.",
)
table_options = together(
    click.option(
        "--format",
        "style",
        type=click.Choice(["tsv", "csv", "tbx"]),
        help="csv suits spreadsheets, and tbx translators' tools.  "
        "[default: the output's suffix, else tsv]",
    ),
    click.option(
        "--language-codes",
        nargs=2,
        metavar="FIRST SECOND",
        help="The languages that TBX gives the two columns, such as en-US ar-SA.",
    ),
)
