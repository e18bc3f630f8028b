"""The `smt-suite` command. Commands import the library only when they run, to start quickly."""

import atexit
import gc
import io
import logging
import os
import sys
from collections import ChainMap, UserDict
from importlib import import_module
from typing import Any

import click

from bitext.errors import UserError
from bitext.storage.locks import one_job
from bitext.text.lines import from_system
from smt.cli.signals import ending_on_signals


class _Notes(logging.Handler):
    """Shows the library's notes and warnings on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        label = "warning" if record.levelno >= logging.WARNING else "note"
        print(f"{label}: {record.getMessage()}", file=sys.stderr)


_NOTES = _Notes()
# The commands of each topic, and the module of `smt.cli` that defines each.
_SECTIONS = {
    "Word links": {name: name for name in ("align", "view", "score", "symmetrize", "project")},
    "Terms and names": {
        "glossary": "glossary",
        "check-terms": "check_terms",
        "lexicon": "lexicon",
        "mine-names": "names",
        "translit": "translit",
        "match-names": "match_names",
        "translit-train": "translit",
        "translit-eval": "translit",
    },
    "Translation": {
        "moses-train": "translation",
        "translate": "translation",
        "bootstrap": "bootstrap",
        "lm": "lm",
        "prepare": "translation",
    },
    "Text": {
        "align-sentences": "align_sentences",
        "clean": "clean",
        "pairs": "pairs",
        "analyze": "analyze",
    },
    "Training your own models": {
        "segmenter-train": "analyze",
        "analyzer-train": "analyze",
        "aligner-train": "aligner_train",
    },
}


class _Commands(UserDict[str, Any]):
    """Holds each command's module, and imports it only when that command is asked for."""

    def __getitem__(self, name: str) -> click.Command:
        return getattr(import_module(f"smt.cli.{self.data[name]}"), name.replace("-", "_"))


class _Suite(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # Help has Arabic, which a locale may lack.
            sys.stdout.reconfigure(errors="backslashreplace")
        # Importing and reading text make millions of objects, and almost no cycles.
        gc.set_threshold(200_000)
        # A thread that returns from a short kernel would wait 5 ms for one that is running Python.
        sys.setswitchinterval(3e-4)
        atexit.register(gc.freeze)
        return super().main(*args, **kwargs)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands by topic, with each first sentence whole."""
        for title, names in _SECTIONS.items():
            rows = [(f"{name:15}", self.commands[name].get_short_help_str(200)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        # Our threads do the parallel work; a BLAS pool beside them only spins.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        for package in ("bitext", "fsa_translit", "neural", "aligner", "smt"):
            logging.getLogger(package).addHandler(_NOTES)
            logging.getLogger(package).setLevel(logging.INFO)
        try:
            with ending_on_signals(), one_job():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly.
        except (UserError, OSError) as error:
            raise click.ClickException(from_system(str(error))) from error
        except MemoryError as error:
            raise click.ClickException("out of memory") from error


@click.group(
    cls=_Suite,
    commands=_Commands(ChainMap(*_SECTIONS.values())),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="smt-suite")
def main() -> None:
    """Align, mine, transliterate and translate parallel text, English-Arabic first.

    \b
    Example:
      smt-suite align corpus.en corpus.ar -o corpus.links
      smt-suite align --help
    """
