"""The `smt-suite` command. Commands import the library only when they run, to start quickly."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import click

from bitext.errors import UserError
from bitext.text import from_system
from smt.cli.align import align, aligner_train, lexicon
from smt.cli.analyze import analyze, analyzer_train, segmenter_train
from smt.cli.bootstrap import bootstrap
from smt.cli.lm import lm
from smt.cli.names import mine_names
from smt.cli.pairs import pairs
from smt.cli.project import project
from smt.cli.score import score
from smt.cli.signals import ending_on_signals
from smt.cli.symmetrize import symmetrize
from smt.cli.translation import moses_train, prepare, translate
from smt.cli.translit import translit, translit_eval, translit_train
from smt.cli.view import view


class _Notes(logging.Handler):
    """Shows the library's notes and warnings on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        label = "warning" if record.levelno >= logging.WARNING else "note"
        print(f"{label}: {record.getMessage()}", file=sys.stderr)


_NOTES = _Notes()


class _Suite(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # Help has Arabic, which a locale may lack.
            sys.stdout.reconfigure(errors="backslashreplace")
        # Importing Numba and reading text make millions of objects, and almost no cycles.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        # Our threads do the parallel work; a BLAS pool beside them only spins.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        for package in ("bitext", "fsa_translit", "neural", "aligner", "smt"):
            logging.getLogger(package).addHandler(_NOTES)
            logging.getLogger(package).setLevel(logging.INFO)
        try:
            with ending_on_signals():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly.
        except (UserError, OSError) as error:
            raise click.ClickException(from_system(str(error))) from error
        except MemoryError as error:
            raise click.ClickException("out of memory") from error


@click.group(cls=_Suite, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="smt-suite")
def main() -> None:
    """Align words and transliterate names in parallel text, English-Arabic first."""


main.add_command(align)
main.add_command(aligner_train)
main.add_command(bootstrap)
main.add_command(lexicon)
main.add_command(mine_names)
main.add_command(project)
main.add_command(score)
main.add_command(symmetrize)
main.add_command(view)
main.add_command(translit)
main.add_command(translit_train)
main.add_command(translit_eval)
main.add_command(analyze)
main.add_command(analyzer_train)
main.add_command(segmenter_train)
main.add_command(lm)
main.add_command(moses_train)
main.add_command(translate)
main.add_command(prepare)
main.add_command(pairs)
