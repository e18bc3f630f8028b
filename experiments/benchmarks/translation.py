"""The translation system's speed, and that of Moses where MOSES_HOME names one.

    python -m experiments.benchmarks.translation DATA [--only PART]... [--every N] [--work DIR]

MGIZA goes in Moses' `tools` folder. With `--every N`, both sides train and tune on every Nth line.
"""

import argparse
import os
import re
import runpy
import subprocess
import tempfile
import time
from dataclasses import replace
from itertools import chain
from pathlib import Path

import smt
from bitext.storage.output import write_lines
from bitext.text.lines import read_lines
from experiments.common import measure, print_table, smt_suite
from smt.translation.moses_ini import read_config, write_config

THREADS = 2
OWN_PARTS = ["default", "plain", "language-model"]
MOSES_PARTS = ["moses-training", "moses-decoding"]
COSTS = ["work", "seconds", "MB"]


class Experiment:
    """Raw text is in `work/raw`, and text in the form of the Moses baseline in `work/normal`."""

    def __init__(self, data: Path, work: Path, every: int) -> None:
        self.work, self.normalise = work, runpy.run_path(str(data.parent / "normal.py"))["normal"]
        self.moses = Path(os.environ.get("MOSES_HOME", ""))
        files = {"mono.ar": ["mono.ar.gz"], "test.en": ["news-test.en"]}
        for side in "en", "ar":
            files[f"train.{side}"] = [f"train.{side}.gz"]
            files[f"tune.{side}"] = [f"news-tune.{side}", f"un-tune.{side}"]
        (work / "raw").mkdir(parents=True, exist_ok=True)
        for name, parts in files.items():
            lines = [line for part in parts for line in read_lines(data / "en-ar" / part)]
            write_lines(work / "raw" / name, lines if name == "test.en" else lines[::every])

    def normal(self) -> Path:
        if not (folder := self.work / "normal").exists():
            folder.mkdir()
            for path in (self.work / "raw").iterdir():
                write_lines(folder / path.name, map(self.normalise, read_lines(path)))
        return folder

    def train(self, name: str, text: Path, *options: object):
        return smt_suite(
            *("moses-train", text / "train.en", text / "train.ar", "--mono", text / "mono.ar"),
            *("--tune", text / "tune.en", text / "tune.ar", "-o", self.work / name),
            *("--overwrite", "--threads", THREADS, *options),
        )

    def decoding_seconds(self, name: str, text: Path) -> float:
        """Less the loading, as for `moses2`."""
        translator = smt.Translator(self.work / name, threads=THREADS)
        translator.translate(["Mr. Zelenko met the delegation in Cairo on Tuesday."])
        start = time.perf_counter()
        translator.translate(text / "test.en")
        return time.perf_counter() - start

    def default(self, name: str = "default", *options: object) -> None:
        text = self.work / "raw"
        rows = [["raw text to a tuned model", *self.train(name, text, *options)]]
        rows.append(["763 news sentences, less loading", self.decoding_seconds(name, text), ""])
        print_table(f"The {name} system", COSTS, rows)

    def plain(self) -> None:
        self.default("plain", "--plain")

    def language_model(self) -> None:
        text, arpa = self.work / "lm-text", self.work / "lm.arpa"
        parts = (read_lines(self.normal() / name) for name in ("train.ar", "mono.ar"))
        write_lines(text, chain(*parts))
        rows = [["lm train", *smt_suite("lm", "train", text, "-o", arpa, "--threads", THREADS)]]
        if (lmplz := self.moses / "bin/lmplz").exists():
            rows.append(["lmplz", *self._lmplz(lmplz, text, arpa)])
        arpa.unlink()
        print_table("A 5-gram model", COSTS, rows)

    def moses_training(self) -> None:
        home, text, root = self.moses, self.normal(), self.work / "moses"
        root.mkdir()
        scripts = home / "scripts/training"
        measure(scripts / "clean-corpus-n.perl", text / "train", "en", "ar", root / "train", 1, 80)
        write_lines(root / "text", [*read_lines(root / "train.ar"), *read_lines(text / "mono.ar")])
        train = [scripts / "train-model.perl", "-root-dir", root, "-corpus", root / "train"]
        train += ["-f", "en", "-e", "ar", "-alignment", "grow-diag-final-and", "-cores", THREADS]
        train += ["-reordering", "msd-bidirectional-fe", "-lm", f"0:5:{root}/lm:8"]
        train += ["-external-bin-dir", home / "tools", "-mgiza", "-mgiza-cpus", THREADS]
        tune = [scripts / "mert-moses.pl", text / "tune.en", text / "tune.ar", home / "bin/moses"]
        tune += [root / "model/moses.ini", "--mertdir", home / "bin", "--predictable-seeds"]
        tune += ["--working-dir", root / "mert", "--maximum-iterations", 4, "--threads", THREADS]
        steps = {
            "build_binary": [home / "bin/build_binary", root / "arpa", root / "lm"],
            "mkcls": [*train, "-parallel", "-last-step", 1],
            "MGIZA": [*train, "-first-step", 2, "-last-step", 3],
            "phrases": [*train, "-parallel", "-first-step", 4],
            "mert-moses.pl": [*tune, "--decoder-flags", f"-threads {THREADS}"],
        }
        rows = [["lmplz", *self._lmplz(home / "bin/lmplz", root / "text", root / "arpa")]]
        rows += ([step, *measure(*command)] for step, command in steps.items())
        print_table("Moses", COSTS, rows)

    def moses_decoding(self) -> None:
        """Both decoders on one model of the baseline's kind."""
        text, model, filtered = self.normal(), self.work / "words", self.work / "filtered"
        options = "--plain", "--tokenized", "--segment", "none", "--smoothing", "none", "--order", 5
        self.train("words", text, *options)
        measure(self.moses / "bin/build_binary", model / "lm.arpa.gz", self.work / "words.lm")
        config = read_config(model / "moses.ini")
        features = list(config.features)
        for n, feature in enumerate(features):
            if "path" in feature.arguments:
                is_lm = feature.function == "KENLM"
                path = self.work / "words.lm" if is_lm else model / feature.arguments["path"]
                features[n] = replace(feature, arguments={**feature.arguments, "path": str(path)})
        write_config(replace(config, features=tuple(features)), self.work / "words.ini")
        script = self.moses / "scripts/training/filter-model-given-input.pl"
        measure(script, filtered, self.work / "words.ini", text / "test.en")
        command = [self.moses / "bin/moses2", "-f", filtered / "moses.ini", "-i", text / "test.en"]
        command += ["-threads", THREADS, "-search-algorithm", 1, "-cube-pruning-pop-limit", 400]
        log = subprocess.run(list(map(str, command)), capture_output=True, check=True).stderr
        loaded = float(re.search(rb"Loaded : \[([\d.]+)\]", log)[1])
        rows = [["moses2", float(re.search(rb"Decoding took ([\d.]+)", log)[1]) - loaded]]
        rows.append(["smt-suite", self.decoding_seconds("words", text)])
        print_table("763 news sentences, less loading", ["decoder", "seconds"], rows)

    @staticmethod
    def _lmplz(program: Path, text: Path, arpa: Path):
        return measure(program, "-o", 5, "-S", "2G", "--text", text, "--arpa", arpa)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=OWN_PARTS + MOSES_PARTS)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--work", type=Path, help="keep the models here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        experiment = Experiment(arguments.data.resolve(), work, arguments.every)
        for part in arguments.only or OWN_PARTS + MOSES_PARTS:
            if part in OWN_PARTS or "MOSES_HOME" in os.environ:
                getattr(experiment, part.replace("-", "_"))()
            else:
                print(f"\n{part} is skipped: MOSES_HOME is not set")


if __name__ == "__main__":
    main()
