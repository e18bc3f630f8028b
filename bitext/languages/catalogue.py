"""From a tag or a folder to its `Language`."""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bitext.errors import UserError
from bitext.languages.language import UNDETERMINED, Language, read_rules
from bitext.languages.scripts import UNKNOWN, script_named
from bitext.languages.spelling import Orthography

_SHIPPED = Path(__file__).resolve().parent
_FILE = "language.toml"
_KEYS: dict[str, type] = {
    **dict.fromkeys(("code", "script", "like", "joiners"), str),
    **dict.fromkeys(("common_words", "stem_endings", "telltale", "alphabet"), str),
    **dict.fromkeys(("stem_letters", "shortest_stem"), int),
    **dict.fromkeys(("respelled", "folded"), dict),
}


def is_language_code(text: str) -> bool:
    """Tell whether `text` has the form of a language tag, as `ar` and `en_US` have."""
    return re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*", text) is not None


def language_named(name: str | os.PathLike[str] | Language) -> Language:
    """The language that `name` stands for.

    Args:
        name: A tag such as `fa`, `ara` or `zh_TW`, or a folder that holds a `language.toml`. A
            language with no folder of its own gets the rules of its script.
    """
    if isinstance(name, Language):
        return name
    if isinstance(name, str) and is_language_code(name):
        return _tagged(name)
    if not Path(name, _FILE).is_file():
        raise UserError(f"'{name}' is no language tag, such as fa, and no folder with a {_FILE}")
    return _from_folder(Path(name).resolve())


def language_of_model(model: str | os.PathLike[str], code: str) -> Language:
    """The language of the folder that a saved `model` lies in, or else the one with this `code`."""
    around = Path(model).resolve().parent
    return language_named(around if (around / _FILE).is_file() else code)


def full_tag(language: Language) -> str:
    """A tag from which `language_named` gives `language` again."""
    is_shipped = language.folder == _SHIPPED / language.code
    return language.code if is_shipped else f"{language.code}-{language.script}"


def own_folder(language: Language) -> Path | None:
    """The folder that a user made for `language`, if it is not one of ours."""
    return (
        None if language.folder is None or language.folder.parent == _SHIPPED else language.folder
    )


@cache
def shipped_languages() -> tuple[Language, ...]:
    return tuple(_from_folder(file.parent) for file in sorted(_SHIPPED.glob(f"*/{_FILE}")))


@cache
def in_script(script: str, code: str = UNDETERMINED) -> Language:
    """A language that has only the rules of its script."""
    writing = script_named(script)
    plain = Language(code, writing.code, writing.unspaced)
    if writing.code == "Arab":
        return plain
    # Text in another script may quote Arabic, whose rules touch no other letters.
    return replace(
        plain,
        segmenter=ARABIC.segmenter,
        spelling=replace(ARABIC.spelling, normal_form=writing.normal_form),
        stem_endings=ARABIC.stem_endings,
    )


@cache
def _tagged(tag: str) -> Language:
    if (_SHIPPED / tag.lower() / _FILE).is_file():
        return _from_folder(_SHIPPED / tag.lower())
    import langcodes  # It is slow to import, and the usual tags don't need it.

    if not langcodes.tag_is_valid(tag):
        raise UserError(f"'{tag}' is no language tag, such as en, ar or zh-TW")
    parsed = langcodes.Language.get(tag)
    code = parsed.language or UNDETERMINED
    script = script_named(parsed.maximize().script or UNKNOWN).code
    for broader in code, _macrolanguages().get(code):
        for language in shipped_languages():
            if (language.code, language.script) == (broader, script):
                return replace(language, code=code)
    return in_script(script, code)


def _macrolanguages() -> dict[str, str]:
    from langcodes.data_dicts import MACROLANGUAGES

    return MACROLANGUAGES


def _from_folder(folder: Path) -> Language:
    rules = read_rules(folder / _FILE)
    _check(rules, folder / _FILE)
    like = language_named(rules["like"]) if "like" in rules else in_script(rules["script"])
    spelling = Orthography(
        tuple((dict(like.spelling.respelled) | rules.get("respelled", {})).items()),
        tuple((dict(like.spelling.folded) | rules.get("folded", {})).items()),
        rules.get("joiners", like.spelling.joiners),
        like.spelling.normal_form,
    )
    changes: dict[str, Any] = {key: value for key, value in rules.items() if _KEYS[key] is int}
    changes |= {key: folder / key for key in ("segmenter", "analyzer") if (folder / key).is_dir()}
    if "stem_endings" in rules:
        changes["stem_endings"] = tuple(spelling.fold(rules["stem_endings"]).split())
    return replace(
        like,
        code=rules["code"],
        folder=folder,
        spelling=spelling,
        common_words=frozenset(spelling.fold(rules.get("common_words", "")).split()),
        telltale=rules.get("telltale", ""),
        alphabet=rules.get("alphabet", ""),
        **changes,
    )


def _check(rules: dict[str, Any], file: Path) -> None:
    for key, value in rules.items():
        if key not in _KEYS:
            raise UserError(f"{file}: '{key}' is none of {', '.join(_KEYS)}")
        texts = value.values() if isinstance(value, dict) else ()
        if not isinstance(value, _KEYS[key]) or not all(isinstance(text, str) for text in texts):
            kind = {str: "text", int: "a whole number", dict: "a table of text"}[_KEYS[key]]
            raise UserError(f"{file}: '{key}' must be {kind}")
    if "code" not in rules or ("script" in rules) == ("like" in rules):
        raise UserError(f"{file} needs a 'code', and either a 'script' or a language it is 'like'")
    try:
        re.compile(rules.get("telltale", ""))
    except re.error as error:
        raise UserError(f"{file}: 'telltale' is no regular expression: {error}") from error


ARABIC = _tagged("ar")
ENGLISH = _tagged("en")
