"""Phrase tables: from linked text, to and from Moses' files, and with a lexicon added."""

from smt.phrases.files import read_tables, write_phrase_table, write_reordering_table
from smt.phrases.lexical import LexicalTable
from smt.phrases.lexicon import LexiconPair, add_lexicon
from smt.phrases.linked_text import LinkedText
from smt.phrases.scoring import train_phrase_table
from smt.phrases.table import PhraseTable

__all__ = [
    "LexicalTable",
    "LexiconPair",
    "LinkedText",
    "PhraseTable",
    "add_lexicon",
    "read_tables",
    "train_phrase_table",
    "write_phrase_table",
    "write_reordering_table",
]
