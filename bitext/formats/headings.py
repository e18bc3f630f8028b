"""Which of a file's columns, keys or languages are the source and the target."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from bitext.errors import UserError
from bitext.languages import ARABIC, language_named
from bitext.languages.catalogue import is_language_code
from bitext.languages.language import UNDETERMINED

Columns = tuple[str, str]
"""The names, keys, numbers or language codes of the source and the target in one file."""

_WITH_REGION = re.compile(r"([a-z]{2,3})(?:[-_](?:[A-Z]{2}|[A-Z][a-z]{3}|\d{3}))+")
_SUBTAGS = re.compile(r"^([a-z]{2,3})(?:[-_][a-z]{2})$|\(.*\)")
_LONGEST_HEADING = 60
_MOST_LISTED = 12


@lru_cache(maxsize=1_024)
def role_of(heading: str) -> str | None:
    """`source`, `target` or a language's code, if the heading says one of those and no more."""
    if len(heading) > _LONGEST_HEADING:
        return None
    roles, fillers = _roles(), known_words()["fillers"]
    heading = _leaf(heading.strip())
    if code := _WITH_REGION.fullmatch(heading):
        return roles.get(code[1], code[1])
    words = heading_words(_SUBTAGS.sub(r"\1", heading.lower()))
    if len(words) > 1:
        words = [word for word in words if word not in fillers]
    found = [roles.get(word) for word in words]
    sides = [role for role in found if role in known_words()["sides"]]
    if len(found) == 2 and all(found) and len(sides) == 1:  # As in "Target Arabic".
        return sides[0]
    return found[0] if len(found) == 1 else None


def heading_words(heading: str) -> list[str]:
    """The words of a heading, spelled as in `headings.toml`."""
    return re.findall(r"[^\W_]+", ARABIC.fold(ARABIC.clean(heading)))


def language_of(code: str) -> str:
    """`ar` for `AR-sa` or `ara`."""
    first = _key(code).split("-")[0]
    if first in _roles() or len(first) != 3 or first == UNDETERMINED:
        return _roles().get(first, first)
    try:
        return language_named(first).code  # This may import a library, so the table comes first.
    except UserError:
        return first


def languages_named(source: str, target: str) -> Columns | None:
    """The codes of the two languages that these headings name, if they name two."""
    first, second = role_of(source) or "", role_of(target) or ""
    known = first != second and is_language_code(first) and is_language_code(second)
    return (first, second) if known else None


def matching(wanted: str, names: Sequence[str]) -> list[int]:
    """The places of the names that fit best. `en` fits `en-US`, but `en-GB` does not."""
    key = _key(wanted)

    def fits_as_language(name: str) -> bool:
        if "-" not in key and role_of(wanted) is not None:
            return role_of(wanted) == role_of(name) or _key(name).startswith(f"{key}-")
        shorter, longer = sorted((key, _key(_leaf(name))), key=len)
        return is_language_code(longer) and longer.startswith(f"{shorter}-")

    for fits in (
        wanted.__eq__,
        lambda name: _key(name) == key,
        lambda name: _key(name).endswith(f".{key}"),
        fits_as_language,
    ):
        if found := [at for at, name in enumerate(names) if fits(name)]:
            return found
    return []


def find_column(wanted: str, names: Sequence[str], file: str, line: int) -> int | None:
    found = matching(wanted, names)
    if len(found) > 1:
        choices = listed([names[at] for at in found])
        cause = f"'{wanted}' could be any of {choices}. Name one in full with --columns"
        raise UserError.at(file, line, cause)
    return found[0] if found else None


def evident_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """The two names that mean a side or a language, if there are just two."""
    roles = {at: role for at, name in enumerate(names) if (role := role_of(name))}
    if len(roles) == 3 and "target" not in roles.values():
        # Beside two languages, `source` says where the text came from.
        roles = {at: role for at, role in roles.items() if role != "source"}
    if len(roles) != 2:
        return None
    first, second = sorted(roles, key=lambda at: {"source": 0, "target": 2}.get(roles[at], 1))
    return first, second


def ask_for_columns(names: Sequence[str]) -> str:
    return f"Choose the source and the target from {listed(names)} with --columns SOURCE TARGET"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"'{name[:_LONGEST_HEADING]}'" for name in names[:_MOST_LISTED])
    return shown + " and more" * (len(names) > _MOST_LISTED)


def _key(name: str) -> str:
    return ARABIC.clean(name).strip().casefold().replace("_", "-")


def _leaf(name: str) -> str:
    """The last part of a nested key such as `translation.en`."""
    return name if " " in name else name.rpartition(".")[2]


@cache
def known_words() -> dict[str, Any]:
    """The contents of `headings.toml`."""
    return tomllib.loads(Path(__file__).with_name("headings.toml").read_text("utf-8"))


@cache
def _roles() -> dict[str, str]:
    meanings = known_words()["sides"] | known_words()["languages"]
    codes = {role: role for role in meanings if role not in known_words()["common_words"]}
    return codes | {word: role for role, words in meanings.items() for word in words}
