"""Phrase tables: from linked text to Moses' files, and from those files into memory."""

from smt.translation.phrases.columns import Extras, WordCount
from smt.translation.phrases.lexicon import LexiconPair, Listing
from smt.translation.phrases.linked_text import LinkedCorpus
from smt.translation.phrases.reading import read_tables
from smt.translation.phrases.table import PhraseTable
from smt.translation.phrases.training import TableFiles, train_phrase_table, train_tables

__all__ = [
    "Extras",
    "LexiconPair",
    "LinkedCorpus",
    "Listing",
    "PhraseTable",
    "TableFiles",
    "WordCount",
    "read_tables",
    "train_phrase_table",
    "train_tables",
]
