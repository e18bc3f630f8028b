"""Options that say how files are read and written."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from bitext.formats.registry import TABLE_FORMATS, format_of
from smt.cli.options import together


def _checked_codes(_: click.Context, __: click.Parameter, codes: Sequence[str] | None) -> object:
    from bitext.formats.table_writer import check_language_codes

    check_language_codes(codes)
    return codes


def language_codes_option(purpose: str = "for TBX and TMX output") -> Callable[[Any], Any]:
    return click.option(
        "--language-codes",
        nargs=2,
        metavar="FIRST SECOND",
        callback=_checked_codes,
        help=f"The two languages, such as en-US ar-SA, {purpose}.",
    )


columns_option = click.option(
    "--columns",
    nargs=2,
    metavar="SOURCE TARGET",
    help="The two columns, keys or language codes to read from a file or folder that holds "
    "both sides. Needed only where it holds more than two.",
)
table_options = together(
    click.option(
        "--format",
        "style",
        type=click.Choice(TABLE_FORMATS),
        help="xlsx and csv suit spreadsheets, and tbx and tmx translators' tools.  "
        "[default: the output's suffix, else tsv]",
    ),
    language_codes_option(),
)


class _ParallelTextOption(click.Option):
    """An option that takes two files, or one that holds both sides."""


class CommandWithTextOptions(click.Command):
    """A command that has a `parallel_text_option`. Click's own options take a fixed count."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = (each for each in self.params if isinstance(each, _ParallelTextOption))
        names = {name for option in options for name in option.opts}
        filled, rest = [], list(args)
        while rest and rest[0] != "--":
            name, equals, value = rest[0].partition("=")
            rest[:1] = [name, value] if equals and name in names else rest[:1]
            filled.append(rest.pop(0))
            if name in names and rest and not _takes_a_second(*rest[:2]):
                filled += [rest.pop(0), ""]
        return super().parse_args(ctx, filled + rest)


def parallel_text_option(*names: str, **settings: Any) -> Callable[[Any], Any]:
    """An option whose value is `(source, target)`, with None for a missing second file."""
    return click.option(
        *names,
        cls=_ParallelTextOption,
        nargs=2,
        metavar="TEXT [TARGET]",
        callback=lambda _, __, files: files and (files[0], files[1] or None),
        **settings,
    )


def _takes_a_second(first: str, following: str | None = None) -> bool:
    """Whether the argument after an option's first file is its second, and no other argument."""
    if following is None or (following.startswith("-") and following != "-"):
        return False
    if Path(first).is_dir():
        return Path(following).is_dir()
    named = format_of(first)
    return not (named and named.holds_pairs)
