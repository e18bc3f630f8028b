"""Aligning from Python. This is where the options become an `Aligner`."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict
from typing import Any, TypedDict, TypeVar, Unpack, cast, overload

from aligner import Aligner, Alignment, CognateTests, Settings
from aligner.embeddings.files import DEFAULT_ENCODER
from aligner.evaluation.scoring import Gold
from aligner.hybrid.candidates import Encoder
from aligner.lexicon.glossary import Entry, read_glossary
from aligner.pipeline.aligner import Trained
from aligner.pipeline.inputs import Input
from aligner.pipeline.languages import OwnModels, named_languages
from aligner.pipeline.memory_estimates import part_size
from aligner.pipeline.pretrained import Pretrained
from aligner.pipeline.runner import Pipeline, unchanged
from bitext.errors import UserError
from bitext.formats.headings import Columns
from bitext.languages.catalogue import own_folder
from bitext.links import read_link_file
from bitext.runtime.memory_budget import MIB, check_budget
from bitext.runtime.workers import Resources, Workers, open_workers, without_resources
from bitext.storage.swapping import claiming_destination
from bitext.text.lines import PathLike, TextSource, as_list, name_of
from fsa_translit import Transliterator
from fsa_translit.names.files import read_own_names
from smt.api.aligner_folder import CHOICES, SavedAligner
from smt.transliterators import load_transliterator

Result = TypeVar("Result")

# The options that are no fields of `Settings`.
_DEFAULTS: dict[str, Any] = {
    **dict(zip(CHOICES, (True, None, False, DEFAULT_ENCODER), strict=True)),
    **dict.fromkeys(("translit_model", "names", "segmenter", "pretrained")),
    "analyzer": (),
}
_LEAST_MEMORY_WITH_ENCODER = 1_024 * MIB
_NEEDS_SCORER = "{} works only with --method hybrid and posterior decoding"


class Options(TypedDict, total=False):
    """The options of `smt-suite align`. One that is left out or None is as in `model`, if given.

    Attributes:
        model: A folder that `save` wrote. With it, nothing is trained.
        method: `hybrid`, `statistical` or `rules`.
        languages: `auto`, `other`, or two tags or language folders, as `"en,fa"` or as a pair.
        with_translit: Whether names are matched across scripts.
        translit_backend, translit_model: The transliterator that matches them.
        names: Your own spellings of names, as a file, as pairs or as a dictionary.
        segmenter, analyzer, pretrained: Folders from `segmenter-train`, `analyzer-train` (one
            for each language) and `aligner-train`, in place of the shipped models.
        lexicon: Glossary files, pairs of terms, or a dictionary.
        embeddings, encoder: Whether to add a neural encoder's evidence, and which encoder.
        from_scratch: Use no pretrained word model or lexicon.
        skip_steps: Steps of the rule cascade to switch off.
        symmetrize: `posterior`, or the heuristic that joins the two directions.
        threshold: Keep the links that are more probable than this.
        max_length: Pairs with more tokens on a side get no links.
        cognate_tests: The thresholds for words that are spelled alike.
        encoding: The encoding of the files.
    """

    model: PathLike | None
    method: str | None
    languages: str | Iterable[PathLike] | None
    with_translit: bool | None
    translit_backend: str | None
    translit_model: PathLike | None
    names: PathLike | Mapping[str, str] | Iterable[tuple[str, str]] | None
    segmenter: PathLike | None
    analyzer: PathLike | Iterable[PathLike] | None
    pretrained: PathLike | None
    lexicon: PathLike | Mapping[str, str] | Iterable[PathLike | tuple[str, str] | Entry] | None
    embeddings: bool | None
    encoder: str | None
    from_scratch: bool | None
    skip_steps: Iterable[str] | None
    symmetrize: str | None
    threshold: float | None
    max_length: int | None
    cognate_tests: CognateTests | None
    encoding: str | None


class Call(Resources, total=False):
    """The options that belong to one text and one run.

    Attributes:
        conllu: Both texts are CoNLL-U, whatever their names.
        columns: The two columns or languages to take from a file that has more.
        gold: Links for the first lines, to which the scorer is refitted.
        save, overwrite: The folder to keep the model in, and whether to replace a model there.
    """

    conllu: bool
    columns: Columns | None
    gold: TextSource | None
    save: PathLike | None
    overwrite: bool


class AllOptions(Options, Call, total=False):
    pass


def split_options(options: Mapping[str, Any]) -> tuple[Options, Call]:
    """Those for `WordAligner`, and those for its methods."""
    call = {name: value for name, value in options.items() if name in Call.__optional_keys__}
    rest = {name: value for name, value in options.items() if name not in call}
    return cast(Options, rest), cast(Call, call)


class WordAligner:
    """An aligner that is loaded once and used many times. No call changes it.

    Args:
        options: Those that `Options` lists.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unknown option '{min(unknown)}'")
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        self._encoding: str = given.pop("encoding", "utf-8")
        opened = SavedAligner.load(given.pop("model")) if "model" in given else None
        saved = opened.options if opened else {}
        trained, glossary = (opened.trained, list(opened.glossary)) if opened else (None, [])
        glossary += _read_lexicons(given.pop("lexicon", ()), self._encoding)
        if "translit_backend" in given:
            saved.pop("translit_model", None)
        if "translit_model" in given:
            saved.pop("translit_backend", None)
        if "skip_steps" in given:
            given["skip_steps"] = as_list(given["skip_steps"], "skip_steps")
        if analyzers := as_list(given.pop("analyzer", None), "analyzer"):
            given["analyzer"] = analyzers
        if not isinstance(languages := given.get("languages", ""), str):
            given["languages"] = ",".join(map(os.fspath, as_list(languages, "languages")))
        if "names" in given:
            given["names"] = [pair[:2] for pair in read_own_names(given["names"], self._encoding)]
            glossary += [Entry(latin, arabic, 1) for latin, arabic in given["names"]]
        if "encoder" in given:
            given.setdefault("embeddings", True)
        chosen: dict[str, Any] = _DEFAULTS | saved | given
        self._options = {**options, **chosen, "lexicon": glossary}  # For a job's fingerprint.
        self._choices = choices = {name: chosen.pop(name) for name in _DEFAULTS}
        settings = Settings(**chosen)
        if trained is None:
            self._options["language folders"] = [
                *map(own_folder, named_languages(settings.languages))
            ]
        self._check(settings, saved, trained)
        transliterator = encoder = None
        if choices["with_translit"]:
            transliterator = load_transliterator(
                choices["translit_backend"], choices["translit_model"], names=choices["names"]
            )
        pretrained = choices["pretrained"] and Pretrained.load(choices["pretrained"])
        if choices["embeddings"]:
            encoder = load_encoder(choices["encoder"], _reads_first_encoder(trained, pretrained))
        own = OwnModels.of(choices["segmenter"], choices["analyzer"])
        self._aligner = Aligner(
            settings, transliterator, glossary, encoder, trained, pretrained, own
        )

    @property
    def transliterator(self) -> Transliterator | None:
        return self._aligner.transliterator

    def align(
        self, source: TextSource, target: TextSource | None = None, **call: Unpack[Call]
    ) -> Alignment:
        """Align two texts, each a path or a list of lines, or one with both sides on each line.

        Unless a model was given, one is trained on this text; `save` keeps it in a folder. `gold`
        has links for the first lines, to which the scorer is refitted. All is held in memory.
        """
        (alignment,) = self._run(source, target, unchanged, None, call, whole=True)
        return alignment

    @overload
    def align_parts(
        self,
        source: TextSource,
        target: TextSource | None = None,
        *,
        workers: Workers | None = None,
        checked: bool = False,
        **call: Unpack[Call],
    ) -> Iterator[Alignment]: ...

    @overload
    def align_parts(
        self,
        source: TextSource,
        target: TextSource | None = None,
        *,
        then: Callable[[Alignment], Result],
        workers: Workers | None = None,
        checked: bool = False,
        **call: Unpack[Call],
    ) -> Iterator[Result]: ...

    def align_parts(
        self,
        source: TextSource,
        target: TextSource | None = None,
        *,
        then: Callable[[Alignment], Any] = unchanged,
        workers: Workers | None = None,
        checked: bool = False,
        **call: Unpack[Call],
    ) -> Iterator[Any]:
        """The links of `align` for a corpus of any size, about 100,000 pairs at a time, in order.

        With `then`, yield what it makes of each part; it runs on the thread or the cluster's worker
        that linked the part. `workers` are for a caller that has already opened some, and
        `checked` for one that has itself warned of shifted lines.
        """
        return self._run(source, target, then, workers, call, whole=False, checked=checked)

    def _run(
        self,
        source: TextSource,
        target: TextSource | None,
        then: Callable[[Alignment], Result],
        opened: Workers | None,
        call: Call,
        whole: bool,
        checked: bool = False,
    ) -> Iterator[Result]:
        rest: dict[str, Any] = dict(call)
        conllu, columns = rest.pop("conllu", False), rest.pop("columns", None)
        save, overwrite = rest.pop("save", None), rest.pop("overwrite", False)
        hashes = () if save is None else (hashlib.sha256(), hashlib.sha256())
        text = Input(source, target, self._encoding, conllu, columns, not checked, hashes)
        gold, aligner = self._read_gold(rest.pop("gold", None)), self._aligner
        if save is not None and aligner.settings.method == "rules":
            raise UserError("--method rules learns nothing, so there is no model to --save")
        with (
            nullcontext() if save is None else claiming_destination(save, overwrite),
            nullcontext(opened) if opened else open_workers(**rest) as workers,
        ):
            if aligner.encoder and workers.memory is not None:
                check_budget(_LEAST_MEMORY_WITH_ENCODER, workers.budget)
            pipeline = Pipeline(aligner, workers, then, text.likely_bytes)
            size = None if whole else part_size(workers)
            if aligner.learns or gold or save is not None:
                job = self._options, source, target, without_resources(call), size
                workers.scratch.name_job("align", *job)
                parts = text.parts(size, len(gold.links.possible) if gold else 0)
                trained, results = pipeline.learn(parts, gold)
                if save is not None:
                    results = self._saving(results, trained, text, save, overwrite)
                yield from results
            elif not (whole or text.is_at_hand or workers.cluster):
                yield from pipeline.answer(text.parts_as_they_arrive(part_size(workers)))
            else:
                yield from pipeline.stream(text.parts(size))

    def _read_gold(self, gold: TextSource | None) -> Gold | None:
        if gold is None:
            return None
        if not self._aligner.settings.scores_links:
            raise UserError(_NEEDS_SCORER.format("--gold"))
        links = read_link_file(gold, encoding=self._encoding)
        return Gold(links, name_of(gold, "the gold")).without_unlabelled_end()

    def _check(self, settings: Settings, saved: dict[str, Any], trained: Trained | None) -> None:
        if self._choices["embeddings"] and not settings.scores_links:
            raise UserError(_NEEDS_SCORER.format("--embeddings"))
        if trained is None:
            return
        for name in ("method", "languages", "from_scratch"):
            if getattr(settings, name) != saved[name]:
                raise UserError(f"--{name.replace('_', '-')} differs from the saved model's")
        if trained.scorer.reads_embeddings and not self._choices["embeddings"]:
            raise UserError("the saved model was made with --embeddings, and needs them")

    def _saving(
        self,
        results: Iterator[Result],
        trained: Trained | None,
        text: Input,
        to: PathLike,
        overwrite: bool,
    ) -> Iterator[Result]:
        """The model is saved last, so that a killed run can be started again as it was."""
        if trained is None or not trained.model.source.words:
            raise UserError("there is no model to save: no pair could be trained on")
        with suppress(GeneratorExit):  # Whoever stops reading the links still wants the model.
            yield from results
        options = asdict(self._aligner.settings) | self._choices
        inputs = {"source": text.hashes[0].hexdigest(), "target": text.hashes[1].hexdigest()}
        saved = SavedAligner(options, trained, self._aligner.glossary)
        saved.save(to, inputs, overwrite)


def align(
    source: TextSource, target: TextSource | None = None, **options: Unpack[AllOptions]
) -> Alignment:
    """Link the words of parallel text. This is `WordAligner(...).align(...)` in one call.

    Args:
        source: A path, or lines, or lists of tokens. Alone, it holds both sides of each pair.
        target: The other side, line by line.
        options: Those that `Options`, `Call` and `Resources` list.
    """
    chosen, call = split_options(options)
    return WordAligner(**chosen).align(source, target, **call)


def load_encoder(name: str = DEFAULT_ENCODER, first: bool = False) -> Encoder:
    from aligner.embeddings.words import FirstWordEncoder, WordEncoder

    return FirstWordEncoder(name) if first else WordEncoder(name)


def _reads_first_encoder(trained: Trained | None, pretrained: Pretrained | None) -> bool:
    """Whether the network that will read the encoder comes from one of the first saved models."""
    if trained and trained.scorer.reads_embeddings:
        return not trained.scorer.extended
    return pretrained is not None and not pretrained.embedding_scorer.extended


def _read_lexicons(lexicons: Any, encoding: str) -> list[Entry]:
    """Each item is a file, or an entry by itself."""
    entries: list[Entry] = []
    if isinstance(lexicons, Mapping):
        lexicons = lexicons.items()
    for item in as_list(lexicons, "lexicon"):
        if isinstance(item, str | os.PathLike):
            entries += read_glossary(item, encoding)
        else:
            cells = as_list(item[:2] if isinstance(item, Entry) else item, "an entry of lexicon")
            if len(cells) not in (2, 3) or not all(isinstance(term, str) for term in cells[:2]):
                raise UserError(f"an entry of lexicon must be two terms, not {item!r}")
            entries.append(item if isinstance(item, Entry) else Entry(*cells))
    return entries
