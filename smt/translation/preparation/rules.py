"""The contents of the files in `data`."""

from pathlib import Path

from bitext.languages.language import read_rules

TEXT_RULES = read_rules(Path(__file__).parent / "data" / "text.toml")
LITERAL_RULES = read_rules(Path(__file__).parent / "data" / "literals.toml")

CONJUNCTION: str = TEXT_RULES["opening_conjunction"]

HYPHEN = "@-@"
"""Moses' token for a hyphen that stood between two words."""
