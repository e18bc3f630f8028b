"""Options and progress bars that several commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from bitext.shards import Progress, no_progress

encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="Encoding of the input files."
)
output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write here instead of standard output."
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace the model that the folder already holds."
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(min=1),
    help="Threads to use; the result is the same for any number.  [default: all cores]",
)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import console, progress

    with progress.Progress(
        console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("reading", total=None)
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )
