"""What a model folder holds, and under which names."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from bitext.errors import UserError
from bitext.languages import ENGLISH
from bitext.storage.manifests import MANIFEST, files_of_part, listed_files, read_manifest
from bitext.storage.model_folders import load_folder
from bitext.text.lines import PathLike, read_lines
from smt.translation.decoder.binary import BINARY, is_binary
from smt.translation.moses_ini import (
    CLASS_MODEL,
    REORDERING_TYPE,
    Feature,
    MosesConfig,
    Risk,
    locate,
    read_config,
)
from smt.translation.preparation import Preparer

KIND, VERSION = "translation", 1
CONFIG = "moses.ini"
PHRASE_TABLE = "phrase-table.gz"
REORDERING_TABLE = "reordering-table.wbe-msd-bidirectional-fe.gz"
LANGUAGE_MODEL = "lm.arpa.gz"
CLASS_LANGUAGE_MODEL = "class-lm.arpa.gz"
CLASS_ORDER = 5
LEXICAL_TABLES = ("lex.e2f.gz", "lex.f2e.gz")
LINKS = "links.gz"
MINED_LEXICON = "lexicon.tsv"
LOGS = "logs"
PREPARERS = ("source", "target")
_ALWAYS_WRITTEN = (CONFIG, *LEXICAL_TABLES)
_MOSES_LOGS = tuple(
    f"{LOGS}/{step}.log"
    for step in (
        *("language-model", "word-classes", "giza", "symmetrising", "lexical-tables"),
        *("phrase-extraction", "phrase-scoring", "reordering-table", "tuning"),
    )
)
ALL_FILES = (
    *_ALWAYS_WRITTEN,
    PHRASE_TABLE,
    REORDERING_TABLE,
    LANGUAGE_MODEL,
    CLASS_LANGUAGE_MODEL,
    LINKS,
    MINED_LEXICON,
    *_MOSES_LOGS,
)
_RISK = Risk(100, 0.4)
# These are rounded from tuning between English and Arabic, both ways.
_WEIGHTS_BESIDE_NETWORKS = {
    "LexicalReordering": (0.3, 0.15, 0.7, 0.6, 0.2, 0.3),
    "Distortion": (0.15,),
    "KENLM": (0.7,),
    "WordPenalty": (-0.9,),
    "PhrasePenalty": (-0.05,),
    "PhraseDictionaryMemory": (0.35, 0.5, 0.7, 0.2),
}
# Where the target's clitics pay for themselves, each word can earn more.
_WEIGHTS_FOR_CLITICS = {"WordPenalty": (-1.8,), "PhrasePenalty": (0.15,), "KENLM": (0.6,)}
_PLAIN_WEIGHTS_FOR_CLITICS = {
    "LexicalReordering": (0.15, 0.15, 0.35, 0.5, 0.2, 0.45),
    "Distortion": (0.2,),
    "KENLM": (0.45,),
    "PhrasePenalty": (0.25,),
    "PhraseDictionaryMemory": (0.33, 0.1, 0.4, 0.05),
}


class TablePaths(NamedTuple):
    """The tables that the decoder reads, from the model's folder."""

    phrases: str
    reordering: str
    language_model: str
    class_model: str


AS_TEXT = TablePaths(PHRASE_TABLE, REORDERING_TABLE, LANGUAGE_MODEL, CLASS_LANGUAGE_MODEL)
MAPPED_ONLY = TablePaths(*(f"{BINARY}/{name}" for name in ("phrases", "phrases", "lm", "class-lm")))


def find_config(model: PathLike) -> Path:
    """The `moses.ini` of a folder, or the file itself."""
    path = Path(model)
    config = path / CONFIG if path.is_dir() else path
    if not config.is_file():
        raise UserError(f"{model} is not a translation model: expected a folder with a {CONFIG}")
    if not path.is_dir() and not any(line.strip() == "[feature]" for line in read_lines(config)):
        raise UserError(f"{model} is not a {CONFIG}: it has no [feature]. The model comes first")
    return config


def model_files(model: PathLike) -> list[Path]:
    """What translating reads, so that no output replaces it."""
    config = find_config(model)
    tables = (feature for feature in read_config(config).features if "path" in feature.arguments)
    return [config, *(locate(table, config.parent) for table in tables)]


def has_networks(settings: Mapping[str, Any]) -> bool:
    """Whether a manifest's settings are for more than a plain model. Older ones don't say."""
    return not settings.get("plain", True) and settings["engine"] == "builtin"


def planned_files(settings: Mapping[str, Any], inputs: Mapping[str, str]) -> list[str]:
    """What training writes beside the manifest and the inner folders, given what a manifest has."""
    aligns = not inputs.get("links") and settings.get("aligner") != "giza"
    mines = settings.get("with_translit") or inputs.get("mine")
    has_text = not settings.get("mapped_only")
    optional = {
        **dict.fromkeys((PHRASE_TABLE, LANGUAGE_MODEL), has_text),
        REORDERING_TABLE: has_text and settings.get("distortion_limit"),
        CLASS_LANGUAGE_MODEL: has_text and has_networks(settings),
        LINKS: aligns or mines,
        MINED_LEXICON: mines,
        **dict.fromkeys(_MOSES_LOGS, settings.get("engine") == "moses"),
    }
    return [*_ALWAYS_WRITTEN, *(name for name, is_written in optional.items() if is_written)]


def own_files(folder: Path) -> Iterator[str]:
    """The files that the model in a folder wrote, with any tables that `--binarize` added."""
    yield from listed_files(folder)
    if (manifest := read_manifest(folder))["kind"] != KIND:
        return
    parts = [f"{BINARY}/{table.name}" for table in (folder / BINARY).glob("*")]
    if not manifest["files"]:  # The first release listed none.
        yield from planned_files(manifest["settings"], manifest["inputs"])
        parts += PREPARERS
    for part in parts:
        if not part.startswith(BINARY) or is_binary(folder / part):
            yield from files_of_part(folder, part)


def is_ours(folder: Path) -> bool:
    """Whether `moses-train` made it. One that lost its manifest must not pass for Moses' own."""
    return any((folder / part / MANIFEST).exists() for part in ("", *PREPARERS))


def load_preparers(folder: Path) -> list[Preparer]:
    """One for each side. Nothing says how the text of a model from Moses was prepared."""
    if not is_ours(folder):
        return [Preparer(ENGLISH.code, tokenized=True)] * 2
    load_folder(folder, KIND, VERSION)
    return [Preparer.load(folder / name) for name in PREPARERS]


def untuned_config(order: int, distortion_limit: int, paths: TablePaths = AS_TEXT) -> MosesConfig:
    """A plain model with Moses' own starting weights."""
    factors = {"input-factor": "0", "output-factor": "0"}
    reordering = {"num-features": "6", "type": REORDERING_TYPE, **factors, "path": paths.reordering}
    scores = (0.2,) * 4
    table = {"num-features": str(len(scores)), **factors, "path": paths.phrases}
    language_model = {"factor": "0", "path": paths.language_model, "order": str(order)}
    features = (
        Feature("LexicalReordering", "LexicalReordering0", (0.3,) * 6, reordering),
        Feature("Distortion", "Distortion0", (0.3,)),
        Feature("KENLM", "LM0", (0.5,), language_model),
        Feature("WordPenalty", "WordPenalty0", (-1.0,)),
        Feature("PhrasePenalty", "PhrasePenalty0", (0.2,)),
        Feature("PhraseDictionaryMemory", "TranslationModel0", scores, table),
        Feature("UnknownWordPenalty", "UnknownWordPenalty0", (1.0,)),
    )
    return MosesConfig(features if distortion_limit else features[1:], distortion_limit)


def for_clitics(config: MosesConfig) -> MosesConfig:
    """An untuned plain model with weights that suit a target whose clitics are cut off."""
    return _starting_from(_PLAIN_WEIGHTS_FOR_CLITICS, config)


def with_networks(config: MosesConfig, paths: TablePaths, has_clitics: bool) -> MosesConfig:
    """An untuned model with the default system's features, and weights that suit them."""
    classes = {"path": paths.class_model, "order": str(CLASS_ORDER)}
    weights = _WEIGHTS_BESIDE_NETWORKS | (_WEIGHTS_FOR_CLITICS if has_clitics else {})
    return replace(_starting_from(weights, config), risk=_RISK).adding(
        Feature(CLASS_MODEL, "ClassLM0", (0.35,), classes),
        Feature("JointNetwork", "JointNetwork0", (0.7, -0.7)),
        Feature("OrderNetwork", "OrderNetwork0", (0.65, 0.1)),
    )


def _starting_from(weights: Mapping[str, tuple[float, ...]], config: MosesConfig) -> MosesConfig:
    features = []
    for feature in config.features:
        own = weights.get(feature.function, ())
        features.append(replace(feature, weights=own + feature.weights[len(own) :]))
    return replace(config, features=tuple(features))
