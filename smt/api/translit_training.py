"""Training a transliterator of any backend, from files or lists to a saved folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bitext.errors import UserError
from bitext.formats.registry import PLOTS, output_format
from bitext.runtime.workers import Progress, Workers, no_progress
from bitext.storage.output import check_output
from bitext.storage.swapping import check_destination
from bitext.text.lines import PathLike, TextSource
from fsa_translit import read_frequencies, read_pairs, read_rules, train
from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.names.rescoring import LEVELS
from fsa_translit.names.training_data import TrainingData
from neural.settings import Settings
from smt.transliterators import check_options, neural_extra


def train_transliterator(
    pairs: TextSource,
    output: PathLike,
    backend: str = "fsa",
    *,
    to: Script | None = None,
    dev: TextSource | None = None,
    frequencies: TextSource | None = None,
    rules: PathLike | None = None,
    rescore: str | None = None,
    seed: int | None = None,
    adapt: bool | None = None,
    start_from: PathLike | None = None,
    checkpoint: PathLike | None = None,
    plot: PathLike | None = None,
    device: str | None = None,
    encoding: str = "utf-8",
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
    **network: Any,
) -> None:
    """Learn a transliterator from pairs of names, and save it for `load_transliterator`.

    Args:
        pairs: A table, or its lines, of a name in both scripts and perhaps its count and origin.
        output: The model folder to write.
        backend: `fsa`, `neural` or `psmt`.
        to: The one script to learn to write. `fsa` and the `lstm` network learn both anyway.
        dev: For `neural` and `psmt`, pairs to stop and tune on. The default is a part of `pairs`.
        frequencies: A table of names, of either script, and how often they occur.
        rules: An edited copy of the shipped rule file.
        rescore: For `neural` and `psmt`, the highest level of rescoring to fit.
        seed: For `neural` and `psmt`, the seed of all random choices.
        adapt: For `neural`, fine-tune on `dev` and on the pairs most like it.
        start_from: For `neural`, a model whose weights to begin with, or `shipped`.
        checkpoint: For `neural`, a file to save to after each epoch and to resume from.
        plot: For `neural`, a picture of the learning curve to write.
        device: For `neural`: `cpu` or `cuda`.
        encoding: The encoding of the tables.
        overwrite: Replace the model that `output` already holds.
        threads: How many threads to use, or None for all cores.
        progress: Called as the work goes on.
        network: For `neural`, sizes and rates, named as in `neural.settings.Settings`.
    """
    for_neural: dict[str, object] = {
        "adapt": adapt,
        "checkpoint": checkpoint,
        "plot": plot,
        "device": device,
        "start_from": start_from,
    }
    for_learned = {"dev": dev, "rescore": rescore, "seed": seed}
    check_options(backend, {"neural": for_neural | network, "neural psmt": for_learned})
    if rescore not in (None, *LEVELS) or to not in (None, *OTHER_SCRIPT):
        raise UserError(f"rescore must be one of {', '.join(LEVELS)}, and to latin or arabic")
    changes = {
        name: value for name, value in {**network, "seed": seed}.items() if value is not None
    }
    Settings(**changes)  # Refuse a bad one before any file is read.
    check_destination(output, overwrite)
    _check_side_files(checkpoint, plot, output, [pairs, dev, frequencies, rules])

    start = None
    if backend == "neural":
        with neural_extra():
            from neural import NeuralModel
            from neural import train as train_neural
        if start_from is not None:
            start = NeuralModel.load() if start_from == "shipped" else NeuralModel.load(start_from)
            changes = _with_shape_of(start.settings, changes)

    any_scripts = backend != "fsa"
    rows = read_pairs(pairs, encoding, any_scripts=any_scripts)
    counts = None if frequencies is None else read_frequencies(frequencies, encoding)
    own_rules = None if rules is None else read_rules(rules)
    if backend == "fsa":
        train(rows, counts, own_rules, progress).save(output, overwrite)
        return
    dev_rows = None if dev is None else read_pairs(dev, encoding, any_scripts=True)
    training_data, workers = (
        TrainingData.of(rows, dev_rows, counts, own_rules),
        Workers(threads, progress),
    )
    settings = Settings.of(len(training_data.words), **changes)
    # Our own network learns both directions, each of which then checks the other.
    as_in_paper = backend == "psmt" or settings.is_from_paper
    directions: Sequence[Script] = [to] if to and as_in_paper else ["latin", "arabic"]
    rescore = rescore or ("none" if as_in_paper else "joined")
    if backend == "psmt":
        from smt.psmt.training import train as train_psmt

        train_psmt(training_data, directions, rescore, settings.seed, workers).save(
            output, overwrite
        )
        return
    adapt = (dev is not None and not as_in_paper) if adapt is None else adapt
    saved = None if checkpoint is None else Path(checkpoint)
    model = train_neural(
        training_data, settings, directions, rescore, adapt, device, saved, workers, start
    )
    model.save(output, overwrite)
    if plot is not None:
        from neural.curves import plot_curve

        plot_curve(model.history, Path(plot))


def _with_shape_of(start: Settings, changes: dict[str, Any]) -> dict[str, Any]:
    shape = {name: getattr(start, name) for name in ("architecture", "hidden", "embedding")}
    for name, value in shape.items():
        if changes.get(name, value) != value:
            raise UserError(f"--{name} must be {value}, as in the model to start from")
    return changes | shape


def _check_side_files(
    checkpoint: PathLike | None, plot: PathLike | None, output: PathLike, inputs: list[Any]
) -> None:
    if plot is not None:
        output_format(plot, PLOTS, suffix_required=True)
    files = [Path(file).resolve() for file in (checkpoint, plot) if file is not None]
    if len(set(files)) < len(files) or any(f.is_relative_to(Path(output).resolve()) for f in files):
        raise UserError(
            "--checkpoint and --plot must be separate files, outside the model's folder"
        )
    for file in (checkpoint, plot):
        check_output(file, [path for path in inputs if isinstance(path, str | Path)])
