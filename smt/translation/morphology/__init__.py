"""Translation through lemmas and factors (Koehn and Hoang 2007), for rare and unseen words.

A common word that the corpus has at most twice is translated in three steps. Its lemma gets its
commonest translations. What its spelling adds to the lemma is translated too, so `the *s` may
become `ال*ات`. Each target lemma then takes its forms of that shape, which may come from the
monolingual text. This mostly mends number and the article. The source language needs an analyser,
and plain, tokenised and BPE models leave it out.
"""
