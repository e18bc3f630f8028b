#!/bin/sh
# Run every command that needs no extra on the examples, writing in the current folder. This compiles
# their kernels, and shows that an install is whole. It needs nothing but smt-suite on the PATH.
set -eu
examples=$1

smt-suite pairs "$examples/memory.tmx" --split en ar
smt-suite align en ar --save aligner -o links
smt-suite align en ar --model aligner --format jsonl -o links.jsonl
smt-suite align en ar --method rules -o rules.links
smt-suite align en ar --method statistical --from-scratch --symmetrize grow-diag -o grown.links
smt-suite align en ar --gold links --lexicon "$examples/terms.csv" --format html -o page.html
smt-suite view en ar links --lines 1 -o pair.svg
smt-suite symmetrize links grown.links -o joined.links
smt-suite score joined.links links
smt-suite lexicon en ar -o glossary.tbx
smt-suite glossary en ar -o glossary.xlsx
smt-suite check-terms en ar --glossary "$examples/terms.csv" -o missing.tsv
smt-suite align-sentences "$examples/contract.en.docx" "$examples/contract.ar.docx" -o contract.tmx
smt-suite clean contract.tmx -o clean.tsv
smt-suite mine-names en ar -o names.tsv
smt-suite project "$examples/news.bio" "$examples/news.ar" --tokenize -o ar.bio
smt-suite analyze ar -o ar.conllu
smt-suite segmenter-train ar.conllu -o segmenter
smt-suite analyzer-train ar.conllu -o analyzer

smt-suite translit --top 3 "عبد الرشيد" Kosovo
smt-suite translit --scheme ala-lc "عبد الرشيد"
smt-suite match-names "$examples/test.ar" "$examples/test.en" -o matches.tsv
smt-suite translit-train names.tsv -o names
smt-suite translit-eval names.tsv --model names

smt-suite lm train ar -o lm.arpa.gz
smt-suite lm score lm.arpa.gz "$examples/test.ar"
smt-suite moses-train en ar -o base
smt-suite moses-train en ar -o tuned --lexicon "$examples/terms.csv" --with-translit \
  --tune "$examples/news.en" "$examples/news.ar" --tune-rounds 1
smt-suite prepare base "$examples/test.en" -o prepared.en
smt-suite translate base "$examples/test.en" -o base.ar
smt-suite translate tuned "$examples/test.en" -o tuned.ar
smt-suite translate tuned "$examples/test.en" --nbest 2 -o nbest
smt-suite bootstrap "$examples/test.ar" base.ar tuned.ar --plot gain.png
