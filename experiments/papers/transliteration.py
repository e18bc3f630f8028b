"""The experiments of Hadj Ameur, Meziane and Guessoum (2017), with every backend.

    python -m experiments.papers.transliteration DATA WORK [PART]... [--stretch N]

The parts are `tables` (our backends on their test set and on Google's), `grus` (their Table 5 and
Figure 4) and `tasks` (alignment and translation by backend). Models are kept in WORK, so a stopped
run resumes. It needs the neural extra. Each model trains on a GPU if there is one, and otherwise on
one thread, so that its figures repeat. `tasks` needs the files that
`experiments.models.shipped_names` writes, in WORK/names.
"""

import argparse
import logging
from functools import partial
from pathlib import Path
from typing import Any

import smt
from experiments.common import print_table
from experiments.papers.transliteration_grus import error_rates, grus
from experiments.papers.transliteration_tasks import tasks_by_backend
from fsa_translit import Scores, evaluate, read_pairs

LSTM_ROWS = {"none": "lstm alone", "own": "lstm, rescored", "joined": "lstm, joined with fsa"}


def trained(names: Path, folder: Path, backend: str) -> Path:
    """Train on one set's training file, and on its dev file if the backend can use one."""
    options: dict[str, Any] = {}
    if backend != "fsa":
        options["dev"] = names / "dev.tsv"
    if backend == "neural":
        options["checkpoint"] = folder.with_suffix(".safetensors")
    if not folder.exists():
        smt.train_transliterator(names / "train.tsv", folder, backend, threads=1, **options)
    return folder


def scores(model: Path, pairs: Path, to: Any, rescore: str | None = None) -> Scores:
    transliterator = smt.load_transliterator(model=model, rescore=rescore)
    return evaluate(transliterator, read_pairs(pairs), to).per_row


def tables(data: Path, work: Path) -> None:
    anetac, google = data / "names/anetac", data / "names/google"
    columns = (anetac, "arabic"), (anetac, "latin"), (google, "latin")

    def row(label: str, backend: str, rescore: str | None = None) -> list[str]:
        cells = [label]
        for names, to in columns:
            model = trained(names, work / f"{names.name}-{backend}", backend)
            cells.append(error_rates(scores(model, names / "test.tsv", to, rescore)))
        return cells

    rows = [row(label, "neural", level) for level, label in LSTM_ROWS.items()]
    rows += [row("fsa", "fsa"), row("psmt", "psmt")]
    header = "WER / CER", "ANETAC to Arabic", "ANETAC to Latin", "Google to Latin"
    print_table("Test sets", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part", help="tables, grus or tasks")
    parser.add_argument("--stretch", type=int, default=1, help="multiplies the GRUs' epochs")
    arguments = parser.parse_args()
    parts = {
        "tables": tables,
        "grus": partial(grus, stretch=arguments.stretch),
        "tasks": tasks_by_backend,
    }
    arguments.work.mkdir(exist_ok=True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("neural").setLevel(logging.INFO)
    for name in arguments.parts or parts:
        parts[name](arguments.data, arguments.work)
