"""Phrase tables: from linked text to Moses' files, and from those files into memory."""

from smt.phrases.lexicon import LexiconPair
from smt.phrases.linked_text import LinkedCorpus
from smt.phrases.reading import read_tables
from smt.phrases.table import PhraseTable
from smt.phrases.training import TableFiles, train_phrase_table, train_tables

__all__ = [
    "LexiconPair",
    "LinkedCorpus",
    "PhraseTable",
    "TableFiles",
    "read_tables",
    "train_phrase_table",
    "train_tables",
]
