"""All that can be known of a corpus without counting: its cognates and lexicon entries."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Corpus, Shard
from aligner.lexicon.lookup import Lookup, Matches
from aligner.rules.cascade import Clues, RuleLinks, run_cascade
from aligner.rules.partial_links import PartialLinks


@dataclass(frozen=True)
class CorpusClues:
    corpus: Corpus
    cognates: Sequence[Evidence]
    lookups: Sequence[Lookup]  # Of the user's own entries, and of the shipped ones.

    def of_shard(self, index: int, shard: Shard) -> Clues:
        matches = [lookup.matches(shard) for lookup in self.lookups]
        return Clues(Matches.joined(matches, shard), self.cognates[index])

    def rule_links(self, shard: Shard, clues: Clues, skipped: Collection[str]) -> RuleLinks:
        if self.corpus.analyses is None:
            return RuleLinks.none()
        return run_cascade(PartialLinks(shard, self.corpus.analyses), clues, skipped)
