"""The paper's best GRU model here and in Joey NMT, and the speed of the shipped network.

    python -m experiments.benchmarks.neural_speed DATA WORK

It needs the neural extra, and joeynmt 2.3 for the comparison. Both programs use all cores, train on
every fifth ANETAC pair for one epoch, and decode its test names into Latin with a beam of 5. Only
those two steps are timed, by each program's own clock, so loading is left out.
"""

import json
import re
import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import smt
from bitext.storage.output import write_lines
from experiments.common import data_and_work, print_table
from fsa_translit import NamePair, read_pairs
from neural import NeuralModel, Settings

BEAM, STRIDE, ARCHITECTURE = 5, 5, "bi-att-seq2seq"
JOEY_DECODING_BATCH = 256


def joey_config(work: Path, settings: Settings, steps: int) -> dict[str, object]:
    side = {"level": "char", "lowercase": True, "max_length": 50, "voc_limit": 200}
    layers = {
        "type": "recurrent",
        "rnn_type": "gru",
        "embeddings": {"embedding_dim": settings.embedding},
        "num_layers": 1,
    }
    return {
        "name": "names",
        "model_dir": str(work / "joey"),
        "use_cuda": False,
        "data": {
            **{part: str(work / part) for part in ("train", "dev", "test")},
            "dataset_type": "plain",
            "src": {"lang": "arabic", **side},
            "trg": {"lang": "latin", **side},
        },
        "training": {
            "overwrite": True,
            "epochs": 1,
            "batch_size": settings.batch,
            "learning_rate": settings.learning_rate,
            "scheduling": "exponential",
            "clip_grad_norm": 5.0,
            "logging_freq": steps,
            "validation_freq": steps,
            "print_valid_sents": [],
        },
        "testing": {"beam_size": BEAM, "batch_size": JOEY_DECODING_BATCH, "eval_metrics": ["chrf"]},
        "model": {
            "encoder": {**layers, "hidden_size": settings.hidden // 2, "bidirectional": True},
            "decoder": {
                **layers,
                "hidden_size": settings.hidden,
                "attention": "bahdanau",
                "init_hidden": "last",
                "input_feeding": True,
            },
        },
    }


def run_joey(sets: dict[str, list[NamePair]], work: Path) -> tuple[float, float]:
    """Give the seconds of training and of decoding."""
    for part, pairs in sets.items():
        for script in ("arabic", "latin"):
            write_lines(work / f"{part}.{script}", [getattr(pair, script) for pair in pairs])
    settings, config = Settings.of(len(sets["train"]), ARCHITECTURE), work / "joey.yaml"
    write_lines(
        config, [json.dumps(joey_config(work, settings, len(sets["train"]) // settings.batch))]
    )
    command = [sys.executable, "-m", "joeynmt", "train", config]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    training = re.findall(r"total training loss.* ([\d.]+)\[sec\]", log)
    return float(training[-1]), float(re.findall(r"Generation took ([\d.]+)", log)[-1])


def decoding_seconds(names: list[str], **options: object) -> float:
    transliterator = smt.load_transliterator(beam=BEAM, threads=None, **options)
    transliterator.transliterate(names[:20])
    began = time.perf_counter()
    transliterator.transliterate(names)
    return time.perf_counter() - began


def run_ours(sets: dict[str, list[NamePair]], work: Path) -> tuple[float, float]:
    train, dev = ([f"{p.latin}\t{p.arabic}" for p in sets[part]] for part in ("train", "dev"))
    options = {"architecture": ARCHITECTURE, "to": "latin", "epochs": 1, "overwrite": True}
    smt.train_transliterator(train, work / "ours", "neural", dev=dev, **options)
    seconds = decoding_seconds([pair.arabic for pair in sets["test"]], model=work / "ours")
    return NeuralModel.load(work / "ours").history[-1].seconds, seconds


if __name__ == "__main__":
    data, work = data_and_work(__doc__.splitlines()[0])
    sets = {
        part: read_pairs(data / f"names/anetac/{part}.tsv") for part in ("train", "dev", "test")
    }
    sets["train"] = sets["train"][::STRIDE]
    sets["test"] = list({pair.arabic: pair for pair in sets["test"]}.values())
    rows, programs = [], {"smt-suite": run_ours}
    if find_spec("joeynmt"):
        programs["Joey NMT"] = run_joey
    for name, run in programs.items():
        training, decoding = run(sets, work)
        rows.append(
            [name, round(len(sets["train"]) / training), round(len(sets["test"]) / decoding)]
        )
    print_table(ARCHITECTURE, ["program", "pairs trained a second", "names decoded a second"], rows)

    tests = (read_pairs(data / f"names/{name}/test.tsv") for name in ("wikidata", "anetac"))
    forms = list({pair.arabic: 0 for pairs in tests for pair in pairs})
    shipped = partial(decoding_seconds, forms, backend="neural")
    rows = [
        [level, round(len(forms) / shipped(rescore=level))] for level in ("none", "own", "joined")
    ]
    print_table("The shipped network", ["--rescore", "names a second"], rows)
