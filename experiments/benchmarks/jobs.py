"""What the suite times: each command, its Python call and its peer."""

from typing import NamedTuple


class Job(NamedTuple):
    """Files are those of `workloads.write_files`, and those that the jobs in `needs` write.

    Attributes:
        command: What follows `smt-suite`. A file after ` <` is its standard input.
        call: The same from Python, if it has a public call.
        shaped: Whether it is also run on text of unusual shapes.
        by_name_only: Whether it is too slow to run unless it is asked for.
    """

    name: str
    command: str
    call: str = ""
    peer: str = ""
    needs: tuple[str, ...] = ()
    shaped: bool = False
    by_name_only: bool = False


MOSES = (
    "train-model.perl -root-dir moses -corpus corpus -f f -e e -alignment grow-diag-final-and "
    "-reordering msd-bidirectional-fe -lm 0:5:{here}/lm.arpa:8 -external-bin-dir {home}/tools "
    "-mgiza -mgiza-cpus {cores} -cores {cores} -parallel"
)
_EFLOMAL = "eflomal-align -s source -t target -f forward -r reverse --overwrite"
_TEXTS = "'source', 'target'"
_BOTH_LINKS = "align", "align-statistical"

JOBS = [
    Job(
        "align",
        "align source target -o links --save aligner --overwrite",
        f"smt.align({_TEXTS})",
        _EFLOMAL,
        shaped=True,
    ),
    Job(
        "align-statistical",
        "align source target --method statistical -o statistical",
        f"smt.align({_TEXTS}, method='statistical')",
        _EFLOMAL,
        shaped=True,
    ),
    Job(
        "align-rules", "align source target --method rules", f"smt.align({_TEXTS}, method='rules')"
    ),
    Job(
        "align-model",
        "align source target --model aligner",
        f"smt.align({_TEXTS}, model='aligner')",
        needs=("align",),
    ),
    Job("align-pipe", "align - --model aligner <pairs", needs=("align",), by_name_only=True),
    Job(
        "score",
        "score statistical links",
        "smt.score('statistical', 'links')",
        "atools -i statistical -j links -c fmeasure",
        _BOTH_LINKS,
    ),
    Job(
        "symmetrize",
        "symmetrize statistical links",
        "smt.symmetrize('statistical', 'links')",
        "atools -i statistical -j links -c grow-diag-final-and",
        _BOTH_LINKS,
    ),
    Job(
        "view",
        "view source target links -o page.html",
        f"list(view.page_lines(view.read_pictures('links', {_TEXTS})))",
        needs=("align",),
    ),
    Job(
        "project",
        "project labels target --tokenize",
        "list(smt.project('labels', 'target', tokenize=True).lines())",
    ),
    Job(
        "project-spans",
        "project spans.jsonl target",
        "list(smt.project('spans.jsonl', 'target').lines())",
        by_name_only=True,
    ),
    Job(
        "project-markup",
        "project tagged target --scheme markup",
        "list(smt.project('tagged', 'target', scheme='markup').lines())",
        by_name_only=True,
    ),
    Job("lexicon", "lexicon source target", f"list(smt.mine_lexicon({_TEXTS}))", shaped=True),
    Job(
        "glossary",
        "glossary source target --min-count 1 -o glossary.tsv",
        f"smt.mine_glossary({_TEXTS}, min_count=1)",
    ),
    Job(
        "check-terms",
        "check-terms source target --glossary glossary.tsv",
        f"smt.check_terms({_TEXTS}, glossary='glossary.tsv')",
        needs=("glossary",),
    ),
    Job("mine-names", "mine-names source target", f"smt.mine_names({_TEXTS})"),
    Job(
        "align-sentences",
        "align-sentences document translation --sentences",
        "smt.align_sentences('document', 'translation', sentences=True)",
        "hunalign -utf empty.dic document translation",
        shaped=True,
    ),
    Job("clean", "clean source target", f"list(smt.clean({_TEXTS}))", shaped=True),
    Job("analyze", "analyze target", "smt.analyze('target')", shaped=True),
    Job("pairs", "pairs memory.tmx", "list(smt.read_pairs('memory.tmx'))"),
    Job(
        "translit",
        "translit <names",
        "smt.load_transliterator().transliterate(list(read_lines('names')))",
        "uroman -i names -l ara",
    ),
    Job(
        "translit-neural",
        "translit --backend neural <names",
        "smt.load_transliterator('neural').transliterate(list(read_lines('names')))",
    ),
    Job(
        "translit-scheme",
        "translit --scheme ala-lc <names",
        "smt.load_scheme('ala-lc').transliterate(list(read_lines('names')))",
    ),
    Job(
        "translit-train",
        "translit-train name-pairs -o romaniser --overwrite",
        "smt.train_transliterator('name-pairs', 'romaniser', overwrite=True)",
    ),
    Job(
        "translit-eval",
        "translit-eval name-pairs",
        "fsa.evaluate(smt.load_transliterator(), fsa.read_pairs('name-pairs'))",
    ),
    Job("match-names", "match-names queries register", "smt.match_names('queries', 'register')"),
    Job(
        "lm-train",
        "lm train target --order 5 -o lm.arpa",
        "smt.train_arpa('target', 'lm.arpa', order=5)",
        "lmplz -o 5 -S 1G --discount_fallback --skip_symbols --text target --arpa peer.arpa",
        shaped=True,
    ),
    Job(
        "lm-score",
        "lm score lm.arpa target",
        "smt.score_text(smt.read_arpa('lm.arpa'), 'target')",
        needs=("lm-train",),
    ),
    Job(
        "moses-train",
        "moses-train source target --no-tune -o model --overwrite",
        f"smt.moses_train({_TEXTS}, 'model', tune_rounds=0, overwrite=True)",
        MOSES,
        ("lm-train",),
        shaped=True,
    ),
    Job(
        "prepare",
        "prepare model source",
        "load_preparers(Path('model'))[0].prepare_lines(list(read_lines('source')))",
        needs=("moses-train",),
    ),
    Job(
        "translate",
        "translate model input",
        "smt.Translator('model').translate('input')",
        needs=("moses-train",),
        shaped=True,
    ),
    Job(
        "bootstrap",
        "bootstrap reference baseline system --samples 1000",
        "smt.bootstrap('reference', {'a': 'baseline', 'b': 'system'}, samples=1000)",
        "sacrebleu reference -i baseline system --paired-bs -tok intl -f text -q",
        shaped=True,
    ),
    Job("segmenter-train", "segmenter-train ar.conllu -o segmenter --overwrite", by_name_only=True),
    Job("analyzer-train", "analyzer-train en.conllu -o analyzer --overwrite", by_name_only=True),
]
BY_NAME = {job.name: job for job in JOBS}
