"""Training with an installed Moses, MGIZA and KenLM."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.runtime.spooling.lines import SpooledText
from bitext.runtime.workers import Workers
from bitext.storage.output import write_lines
from bitext.text.lines import read_lines
from smt.lm import read_arpa, write_arpa
from smt.translation.decoder.binary import save_binary
from smt.translation.model_folder import CONFIG, LOGS, REORDERING_TABLE, load_preparers
from smt.translation.moses_ini import MosesConfig, locate, read_config, write_config
from smt.translation.phrases import Extras, TableFiles, read_tables
from smt.translation.phrases.lexicon import add_to_rows
from smt.translation.preparation.classes import CLASSES
from smt.translation.training.engines.programs import Programs
from smt.translation.training.engines.protocol import Pairs, TuningSet
from smt.translation.training.settings import TrainingSettings

_SMOOTHING = {"none": [], "good-turing": ["--GoodTuring"], "kneser-ney": ["--KneserNey"]}
# train-model.perl's numbered steps, each with a file that shows that it really ran: the script
# carries on after some failures, and may still end with status 0.
_GIZA_STEPS = [
    (1, "word classes", "corpus/e.vcb.classes"),
    (2, "GIZA", "giza.f-e/f-e.A3.final.gz"),
    (3, "symmetrising", "model/aligned.grow-diag-final-and"),
]
_TABLE_STEPS = [
    (4, "lexical tables", "model/lex.f2e"),
    (5, "phrase extraction", "model/extract.sorted.gz"),
    (6, "phrase scoring", "model/phrase-table.gz"),
    (7, "reordering table", f"model/{REORDERING_TABLE}"),
]


@dataclass(frozen=True)
class MosesEngine:
    settings: TrainingSettings
    programs: Programs
    folder: Path
    """The model being built, in which the programs work and leave their logs."""
    threads: int

    def language_model(self, text: SpooledText, path: Path, workers: Workers) -> None:
        with self._scratch() as work:
            text.write(work / "lines")
            write_lines(work / "text", filter(None, read_lines(work / "lines")))
            arguments = ["-o", self.settings.order, "--discount_fallback", "-S", "1G", "-T", work]
            arguments += ["--text", "text", "--arpa", "arpa"]
            self._run("language model", "lmplz", arguments, work, "arpa")
            model = read_arpa(work / "arpa", self.threads)
        write_arpa(model, path, self.threads)
        save_binary(self.folder, [path], [model.arrays()])

    def tables(self, pairs: Pairs, extras: Extras, files: TableFiles, workers: Workers) -> None:
        with self._scratch() as work:
            pairs.source.write(work / "pairs.f")
            pairs.target.write(work / "pairs.e")
            arguments = self._training_arguments(work, with_giza=pairs.links is None)
            if pairs.links is not None:
                (work / "model").mkdir()
                pairs.links.write(work / _GIZA_STEPS[-1][2], workers)
            for number, step, product in _GIZA_STEPS * (pairs.links is None) + _TABLE_STEPS:
                # Two MGIZAs at once would each take all the threads.
                only = ["-first-step", number, "-last-step", number, *["-parallel"] * (number != 2)]
                self._run(step, "train-model.perl", [*arguments, *only], work, product)
            names = "lex.e2f", "lex.f2e", "phrase-table.gz", REORDERING_TABLE
            rows: list[Iterator[str]] = [read_lines(work / "model" / name) for name in names]
            if not self.settings.tokenized:
                rows[2:] = (filter(_keeps_classes, table) for table in rows[2:])
            if extras.listings:
                rows[2] = add_to_rows(rows[2], extras.listings)
            for path, lines in zip([*files.lexical, *files.decoded], rows, strict=False):
                write_lines(path, lines)
        phrases, reordering, *_ = *files.decoded, None
        table = read_tables(phrases, 4 + len(extras.weights), reordering, self.threads)
        save_binary(self.folder, files.decoded, [table.arrays()])

    def tune(self, tuning: TuningSet, workers: Workers) -> NDArray[np.float64]:
        folder = self.folder
        config = read_config(folder / CONFIG)
        with self._scratch() as work:
            files = work / "input", work / "reference"
            for path, preparer, lines in zip(files, load_preparers(folder), tuning, strict=True):
                write_lines(path, map(" ".join, preparer.prepare_lines(lines)))
            write_config(_with_absolute_paths(config, folder), work / CONFIG)
            moses = self.programs.paths["moses"]
            arguments = [*files, moses, work / CONFIG, "--mertdir", moses.parent]
            arguments += [
                "--working-dir",
                work / "mert",
                "--predictable-seeds",
                "--return-best-dev",
            ]
            arguments += [
                "--maximum-iterations",
                self.settings.tune_rounds,
                "--threads",
                self.threads,
            ]
            arguments += ["--decoder-flags", f"-threads {self.threads}"]
            arguments += ["--batch-mira"] * (self.settings.chosen_optimizer == "mira")
            self._run("tuning", "mert-moses.pl", arguments, work, f"mert/{CONFIG}")
            return read_config(work / "mert" / CONFIG).weights

    def _training_arguments(self, work: Path, with_giza: bool) -> list[object]:
        arguments: list[object] = [
            "-root-dir",
            work,
            "-corpus",
            work / "pairs",
            "-f",
            "f",
            "-e",
            "e",
        ]
        arguments += ["-alignment", "grow-diag-final-and", "-reordering", "msd-bidirectional-fe"]
        arguments += ["-max-phrase-length", self.settings.max_phrase_length, "-cores", self.threads]
        for option in _SMOOTHING[self.settings.smoothing]:
            arguments += ["-score-options", option]
        if with_giza:
            arguments += ["-external-bin-dir", self.programs.paths["mgiza"].parent]
            arguments += ["-mgiza", "-mgiza-cpus", self.threads]
        return arguments

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        (self.folder / LOGS).mkdir(exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=self.folder) as work:
            yield Path(work)

    def _run(
        self, step: str, program: str, arguments: Sequence[object], work: Path, product: str
    ) -> None:
        log = self.folder / LOGS / f"{step.replace(' ', '-').lower()}.log"
        self.programs.run(step, program, arguments, work, log)
        if not (work / product).is_file() or next(read_lines(work / product), None) is None:
            raise UserError(f"the step '{step}' failed: {program} left no {product}. See {log}")


def _keeps_classes(row: str) -> bool:
    """Whether both phrases of a table's row have the same tokens of classes."""
    source, target = (
        sorted(filter(CLASSES.__contains__, side.split())) for side in row.split(" ||| ", 2)[:2]
    )
    return source == target


def _with_absolute_paths(config: MosesConfig, folder: Path) -> MosesConfig:
    features = (
        replace(f, arguments={**f.arguments, "path": str(locate(f, folder))})
        if "path" in f.arguments
        else f
        for f in config.features
    )
    return replace(config, features=tuple(features))
