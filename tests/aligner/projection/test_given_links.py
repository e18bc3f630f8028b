import smt

ARABIC = ["نعم سيدي غادر عمر"] * 20
ROWS = "Yes/INTJ/glued ,/PUNCT/ sir/NOUN/glued ,/PUNCT/ Omar/PROPN/ left/VERB/glued ./PUNCT/"


def treebank(sentences):
    words = (row.split("/") for row in ROWS.split())
    rows = [
        "\t".join([str(n), form, "_", tag, *"_____", "SpaceAfter=No" if glued else "_"])
        for n, (form, tag, glued) in enumerate(words, 1)
    ]
    return [*rows, ""] * sentences


def test_links_may_count_the_words_of_conllu_or_its_tokens(caplog):
    for links in "0-0 2-1 4-3 5-2", "0-0 1-1 2-3 3-2":
        projected = smt.project(treebank(20), ARABIC, [links] * 20)
        assert projected.labels == [["INTJ", "NOUN", "VERB", "PROPN"]] * 20
    assert "too few" not in caplog.text


def test_too_few_links_to_tell_by_count_words(caplog):
    assert smt.project(treebank(1), ARABIC[:1], ["0-0 2-1"]).labels[0][:2] == ["INTJ", "NOUN"]
    assert "too few" in caplog.text


def test_links_that_mean_the_same_either_way_get_no_warning(caplog):
    assert smt.project(treebank(1), ARABIC[:1], ["0-0"]).labels[0][0] == "INTJ"
    assert "too few" not in caplog.text


def test_links_in_several_blocks_reach_their_own_pairs():
    links = [f"0-{n % 3}" for n in range(9_000)]
    labels = smt.project(["a X", ""] * 9_000, ["p q r"] * 9_000, links, scheme="tags", fill=False)
    assert [tags.index("X") for tags in labels.labels] == [n % 3 for n in range(9_000)]
