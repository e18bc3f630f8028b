"""Options that say how files are read and written."""

import click

columns_option = click.option(
    "--columns",
    nargs=2,
    metavar="SOURCE TARGET",
    help="The two columns, keys or language codes to read from one CSV, TSV, JSON Lines, TMX or "
    "XLIFF file. Needed only where it holds more than two.",
)
