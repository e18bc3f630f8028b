"""`moses.ini` for a phrase-based model: its files, its features and their weights."""

import logging
import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.storage.manifests import MANIFEST
from bitext.storage.output import write_lines
from bitext.text.lines import PathLike, read_lines, split_tokens

_log = logging.getLogger(__name__)


class FeatureKind(IntEnum):
    """The features that the decoder has, in the order of Moses' n-best lists."""

    REORDERING = 0
    DISTORTION = 1
    LANGUAGE_MODEL = 2
    WORDS = 3
    PHRASES = 4
    TABLE = 5
    UNKNOWN = 6
    GUESSES = 7
    JOINT = 8
    WORD_ORDER = 9


MAX_LANGUAGE_MODELS = 3
MAX_NBEST = 1_000
CLASS_MODEL = "ClassLM"
XML_MODES = ("exclusive", "inclusive", "constraint", "ignore", "pass-through")
REORDERING_TYPE = "wbe-msd-bidirectional-fe-allff"

_KINDS = {
    "LexicalReordering": FeatureKind.REORDERING,
    "Distortion": FeatureKind.DISTORTION,
    "KENLM": FeatureKind.LANGUAGE_MODEL,
    "SRILM": FeatureKind.LANGUAGE_MODEL,
    "IRSTLM": FeatureKind.LANGUAGE_MODEL,
    "WordPenalty": FeatureKind.WORDS,
    "PhrasePenalty": FeatureKind.PHRASES,
    "PhraseDictionaryMemory": FeatureKind.TABLE,
    "UnknownWordPenalty": FeatureKind.UNKNOWN,
    "GuessScores": FeatureKind.GUESSES,
    CLASS_MODEL: FeatureKind.LANGUAGE_MODEL,
    "JointNetwork": FeatureKind.JOINT,
    "OrderNetwork": FeatureKind.WORD_ORDER,
}
_NETWORKS = (FeatureKind.JOINT, FeatureKind.WORD_ORDER)
_WITH_FILES = (FeatureKind.REORDERING, FeatureKind.LANGUAGE_MODEL, FeatureKind.TABLE)
# These name things, or concern only Moses' loading, caching, logging and tuning.
_FREE_ARGUMENTS = {
    *("name", "path", "lazyken", "load", "cache-size", "verbosity"),
    *("tuneable", "tuneable-components", "filterable", "require-sorting-after-source-context"),
}
_NUMBER_ARGUMENTS = {"num-features", "table-limit", "order"}
_OFF = {"0", "false", "no", "n"}
_FACTOR_ARGUMENTS = {"factor", "input-factor", "output-factor"}
# Word-based and phrase-based tables differ in training only.
_REORDERING_PARTS, _OPTIONAL_PARTS = {"msd", "bidirectional", "fe"}, {"wbe", "phrase", "allff"}
# With any other line, these sections would change Moses' translations.
_ALLOWED_LINES: dict[str, set[str]] = {
    "input-factors": {"0"},
    "mapping": {"0 T 0", "T 0"},
    "inputtype": {"0"},
    "search-algorithm": {"0", "1"},
    "output-factors": {"0"},
    "max-phrase-length": {"20"},
    "minimum-bayes-risk": {*_OFF, "1", "true", "yes", "y"},
    "xml-input": set(XML_MODES),
    **dict.fromkeys(("drop-unknown", "mark-unknown", "phrase-drop-allowed"), _OFF),
    **dict.fromkeys(("monotone-at-punctuation", "lmodel-oov-feature"), _OFF),
    **dict.fromkeys(("lminimum-bayes-risk", "consensus-decoding"), _OFF),
    **dict.fromkeys(("weight-file", "alternate-weight-setting", "placeholder-factor"), set()),
    **dict.fromkeys(("feature-overwrite", "feature-name-overwrite"), set()),
}
_HARMLESS_SECTIONS = ("threads", "v", "verbose", "description", "no-cache", "clean-lm-cache")
_WEIGHT_SECTIONS = ("weight-add", "weight", "weight-overwrite")  # A later one outranks an earlier.
_MOST_SCORES = 1_000
_Line = tuple[int, str]


@dataclass(frozen=True)
class Feature:
    function: str
    name: str
    weights: tuple[float, ...]
    arguments: dict[str, str] = field(default_factory=dict)

    @property
    def kind(self) -> FeatureKind:
        return _KINDS[self.function]

    @property
    def place(self) -> tuple[FeatureKind, bool]:
        """What features are sorted by."""
        return self.kind, self.function == CLASS_MODEL

    @property
    def highest_order(self) -> int:
        """The longest n-grams that a language model may use; 0 for all. KENLM ignores `order`."""
        return 0 if self.function == "KENLM" else int(self.arguments.get("order", 0))


class Risk(NamedTuple):
    """The settings of minimum Bayes risk decoding, with Moses' defaults."""

    size: int = 200
    """How many translations are compared."""
    scale: float = 1.0
    """Their scores are multiplied by this to make log probabilities."""


@dataclass(frozen=True)
class MosesConfig:
    """Weight and feature vectors hold the values of `features`, which are sorted by kind."""

    features: tuple[Feature, ...]
    distortion_limit: int
    """It is negative if there is no limit."""
    xml_input: str = XML_MODES[0]
    risk: Risk | None = None
    """None if a single translation is simply the one with the best score."""

    def of_kind(self, kind: FeatureKind) -> list[Feature]:
        return [feature for feature in self.features if feature.kind == kind]

    def columns(self, kind: FeatureKind) -> slice:
        """Where a kind's values lie in a vector. The slice is empty if the model lacks it."""
        first = sum(len(f.weights) for f in self.features if f.kind < kind)
        return slice(first, first + sum(len(f.weights) for f in self.of_kind(kind)))

    @property
    def weights(self) -> NDArray[np.float64]:
        return np.array([weight for feature in self.features for weight in feature.weights])

    @property
    def has_networks(self) -> bool:
        return any(f.kind in _NETWORKS or f.function == CLASS_MODEL for f in self.features)

    @property
    def table_limit(self) -> int:
        """The most translations to try for one phrase; 0 for all."""
        return int(self.of_kind(FeatureKind.TABLE)[0].arguments.get("table-limit", 20))

    def split(self, vector: NDArray[np.floating]) -> list[tuple[Feature, tuple[float, ...]]]:
        values = iter(vector.tolist())
        return [(f, tuple(next(values) for _ in f.weights)) for f in self.features]

    def adding(self, *features: Feature) -> "MosesConfig":
        ordered = sorted([*self.features, *features], key=lambda feature: feature.place)
        return replace(self, features=tuple(ordered))

    def with_table_scores(self, weights: tuple[float, ...]) -> "MosesConfig":
        """Give the phrase table further columns, which have these weights."""
        (table,) = self.of_kind(FeatureKind.TABLE)
        weights = table.weights + weights
        arguments = table.arguments | {"num-features": str(len(weights))}
        wider = replace(table, weights=weights, arguments=arguments)
        return replace(self, features=tuple(wider if f is table else f for f in self.features))

    def with_weights(self, weights: NDArray[np.float64]) -> "MosesConfig":
        features = (replace(feature, weights=values) for feature, values in self.split(weights))
        return replace(self, features=tuple(features))


def locate(feature: Feature, folder: Path, working_folder: Path | None = None) -> Path:
    """A feature's file, whose `.gz` may be left unsaid, as in Moses.

    A relative path starts at `folder`, where the `moses.ini` is, or else at the working directory,
    as in Moses. A model of ours never takes a file from there, which could be another model's.
    """
    places = [folder] if (folder / MANIFEST).exists() else [folder, working_folder or Path()]
    paths = [place / (feature.arguments["path"] + end) for place in places for end in ("", ".gz")]
    return next(filter(Path.exists, paths), paths[0])


def write_config(config: MosesConfig, path: PathLike) -> None:
    lines = ["[input-factors]", "0", "", "[mapping]", "0 T 0", ""]
    if config.risk:
        lines += ["[minimum-bayes-risk]", "1", "", "[mbr-size]", str(config.risk.size), ""]
        lines += ["[mbr-scale]", str(config.risk.scale), ""]
    lines += ["[distortion-limit]", str(config.distortion_limit), "", "[feature]"]
    for feature in config.features:
        arguments = {"name": feature.name, **feature.arguments}
        lines.append(" ".join([feature.function, *map("=".join, arguments.items())]))
    lines += ["", "[weight]"]
    lines += [" ".join([f"{f.name}=", *map(repr, f.weights)]) for f in config.features]
    write_lines(path, lines)


def read_config(path: PathLike) -> MosesConfig:
    """Read a configuration, and refuse by name whatever the decoder could not honour."""
    name = str(path)
    sections = _read_sections(path)
    if "feature" not in sections:
        raise UserError(f"{name} has no [feature] section, as Moses has written since version 2")
    weights: dict[str, tuple[float, ...]] = {}
    for section in _WEIGHT_SECTIONS:
        for line in sections.pop(section, []):
            weights |= _parse_weights(name, line)
    features: list[Feature] = []
    unnamed = Counter[str]()
    for line in sections.pop("feature") + sections.pop("feature-add", []):
        feature = _parse_feature(name, line, weights, unnamed)
        if any(feature.name == earlier.name for earlier in features):
            raise UserError.at(name, line[0], f"two features are named {feature.name}")
        features.append(feature)
    names = {feature.name for feature in features if feature.kind != FeatureKind.UNKNOWN}
    unused = weights.keys() - {feature.name for feature in features}
    if unused and (unweighted := names - weights.keys()):  # One name is probably misspelt.
        raise UserError(
            f"{name} has no weights for {min(unweighted)}, but has some for {min(unused)}"
        )
    limit = -1
    for number, text in sections.pop("distortion-limit", [])[:1]:
        if not text.removeprefix("-").isdecimal():
            raise UserError.at(name, number, f"expected a whole number, not '{text}'")
        limit = int(text)
    risk = _take_risk(name, sections)
    for section, lines in sections.items():
        if section not in (*_ALLOWED_LINES, *_HARMLESS_SECTIONS):
            _log.warning("%s: [%s] is ignored", name, section)
        for number, text in lines:
            if section in _ALLOWED_LINES and text not in _ALLOWED_LINES[section]:
                raise UserError.at(name, number, f"cannot honour [{section}] {text}")
    modes = [text for _, text in sections.get("xml-input", [])]
    config = MosesConfig((), limit, (*modes, XML_MODES[0])[0], risk).adding(*features)
    if config.has_networks and not all(map(config.of_kind, _NETWORKS)):
        raise UserError(
            f"{name} needs both JointNetwork and OrderNetwork. To turn one off, make its weights 0"
        )
    if not config.of_kind(FeatureKind.TABLE):
        raise UserError(f"{name} names no PhraseDictionaryMemory phrase table")
    for kind in FeatureKind:
        most = MAX_LANGUAGE_MODELS if kind == FeatureKind.LANGUAGE_MODEL else 1
        if extra := config.of_kind(kind)[most:]:
            raise UserError(
                f"{name}: cannot honour {extra[0].name}: the limit is {most} of its kind"
            )
    return config


def _take_risk(file: str, sections: dict[str, list[_Line]]) -> Risk | None:
    """Remove the sections that give its numbers. As in Moses, an empty flag's section means yes."""
    values = list(Risk())
    for field_number, section in enumerate(("mbr-size", "mbr-scale")):
        for number, text in sections.pop(section, [])[:1]:
            if not (re.fullmatch(r"\d+\.?\d*|\.\d+", text) and 0 < float(text) <= MAX_NBEST):
                raise UserError.at(file, number, f"expected a number from 0 to {MAX_NBEST:,}")
            values[field_number] = float(text)
    flag = sections.get("minimum-bayes-risk", [(0, "0")])
    return None if flag and flag[0][1] in _OFF else Risk(math.ceil(values[0]), values[1])


def _read_sections(path: PathLike) -> dict[str, list[_Line]]:
    sections: dict[str, list[_Line]] = {}
    lines = None
    for number, line in enumerate(read_lines(path), 1):
        text = " ".join(split_tokens(line.partition("#")[0]))
        if text.startswith("[") and "]" in text:
            lines = sections.setdefault(text[1 : text.index("]")], [])
        elif text:
            if lines is None:
                raise UserError.at(str(path), number, "expected a section such as [feature]")
            lines.append((number, text))
    return sections


def _parse_weights(file: str, line: _Line) -> dict[str, tuple[float, ...]]:
    """A line may hold the weights of several features, as it does in `[weight-overwrite]`."""
    before, *fields = re.split(r"([^ =]+) ?=", line[1])
    try:
        weights = {
            name: tuple(map(float, values.split()))
            for name, values in zip(fields[::2], fields[1::2], strict=True)
        }
    except ValueError:
        weights = {}
    values = [value for listed in weights.values() for value in listed or [math.nan]]
    if before or not values or not all(math.isfinite(w) and abs(w) < 1e9 for w in values):
        raise UserError.at(file, line[0], "expected weights such as 'LM0= 0.5'")
    return weights


def _parse_feature(
    file: str, line: _Line, weights: dict[str, tuple[float, ...]], unnamed: Counter[str]
) -> Feature:
    """`unnamed` counts each function's features that had no name, by which Moses numbers them."""
    number, (function, *rest) = line[0], line[1].split(" ")
    if function not in _KINDS:
        raise UserError.at(
            file, number, f"cannot honour the feature {function}, only {', '.join(_KINDS)}"
        )
    arguments = dict(argument.partition("=")[::2] for argument in rest)
    if len(arguments) < len(rest):
        raise UserError.at(file, number, f"{function} has the same argument twice")
    for key, value in arguments.items():
        if not _is_honoured(key, value):
            raise UserError.at(file, number, f"cannot honour {key}={value} in {function}")
    kind = _KINDS[function]
    if kind in _WITH_FILES and not arguments.get("path"):
        raise UserError.at(file, number, f"{function} needs a path")
    if not (name := arguments.pop("name", "")):
        name = f"{function}{unnamed[function]}"
        unnamed[function] += 1
    size = {
        FeatureKind.REORDERING: 6,
        FeatureKind.TABLE: int(arguments.get("num-features", 4)),
        FeatureKind.GUESSES: int(arguments.get("num-features", 1)),
        **dict.fromkeys(_NETWORKS, 2),
    }.get(kind, 1)
    if name not in weights and kind != FeatureKind.UNKNOWN:
        _log.warning("%s has no weights for %s, so they are 1, as in Moses", file, name)
    values = weights.get(name, (1.0,) * min(size, _MOST_SCORES))
    if len(values) != size or not size:
        raise UserError.at(file, number, f"{name} needs {size} weight(s), but has {len(values)}")
    return Feature(function, name, values, arguments)


def _is_honoured(key: str, value: str) -> bool:
    if key in _NUMBER_ARGUMENTS:
        return value.isdecimal() and len(value) < 10
    if key == "type":
        return set(value.split("-")) - _OPTIONAL_PARTS == _REORDERING_PARTS
    if key == "oov-feature":
        return value in _OFF
    return value == "0" if key in _FACTOR_ARGUMENTS else key in _FREE_ARGUMENTS
