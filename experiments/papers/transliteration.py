"""The experiments of Hadj Ameur, Meziane and Guessoum (2017), with every backend.

    python -m experiments.papers.transliteration DATA WORK [PART]...

The parts are `tables` (our backends on their test set and on Google's), `grus` (their Table 5 and
Figure 4) and `tasks` (alignment and translation by backend). Models are kept in WORK, so a stopped
run resumes. It needs the neural extra. The models train side by side, on a GPU if there is one, and
otherwise on a core each. `tasks` needs the files that `experiments.models.shipped_names` writes, in
WORK/names.
"""

import argparse
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import smt
from experiments.common import in_processes, print_table
from experiments.papers.transliteration_grus import error_rates, grus
from experiments.papers.transliteration_tasks import tasks_by_backend
from fsa_translit import Scores, evaluate, read_pairs

LSTM_ROWS = {"none": "lstm alone", "own": "lstm, rescored", "joined": "lstm, joined with fsa"}


def trained(work: Path, job: tuple[Path, str]) -> Path:
    """Train on one set's training file, and on its dev file if the backend can use one."""
    names, backend = job
    folder = work / f"{names.name}-{backend}"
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
    jobs = list(product((anetac, google), ("neural", "fsa", "psmt")))
    models = in_processes(partial(trained, work), jobs)

    def row(label: str, backend: str, rescore: str | None = None) -> list[str]:
        cells = [label]
        for names, to in columns:
            found = scores(models[names, backend], names / "test.tsv", to, rescore)
            cells.append(error_rates(found))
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
    arguments = parser.parse_args()
    parts = {"tables": tables, "grus": grus, "tasks": tasks_by_backend}
    arguments.work.mkdir(exist_ok=True)
    for name in arguments.parts or parts:
        parts[name](arguments.data, arguments.work)
