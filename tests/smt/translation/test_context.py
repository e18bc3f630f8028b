import shutil
from itertools import combinations

import numpy as np
import pytest

import smt
from bitext import UserError
from bitext.text.vocabulary import TokenizedText
from smt.translation.context import joint, network, order
from smt.translation.context.clustering import cluster
from smt.translation.context.traits import EDGE, Traits
from smt.translation.context.windows import Windows
from smt.translation.decoder import Decoder, Job, Token
from smt.translation.decoder.risk import least_risky
from smt.translation.moses_ini import FeatureKind, read_config


def windows_of(traits, lines):
    text = TokenizedText.from_lines(lines)
    return Windows.of(traits.of(text.types)[text.ids], text.bounds, traits.size)


def test_words_that_stand_in_the_same_places_share_a_class():
    random = np.random.default_rng(0)
    groups = random.permutation(18).reshape(3, 6)
    text = groups[np.arange(6000) % 3, random.integers(6, size=6000)].astype(np.int32)
    classes = cluster(text, 18, 3)[groups]
    assert (classes == classes[:, :1]).all() and len(set(classes[:, 0])) == 3


def test_an_unseen_word_gets_the_class_of_rare_words_like_it():
    stems = [a + b for a in "bcdfg" for b in "aeiou"]
    text = TokenizedText.from_lines(f"is {stem}xing the {stem}xers" for stem in stems)
    class_of = Traits.learn(text, text).class_of
    assert class_of("zooming") == class_of("baxing") != class_of("zoomers") == class_of("baxers")


def test_a_network_learns_what_no_linear_model_can():
    def examples(numbers):
        inputs = np.column_stack([numbers % 2, 2 + numbers // 2 % 2]).astype(np.int32)
        labels = (numbers % 2 ^ numbers // 2 % 2).astype(np.int8)[:, None]
        return network.Examples(inputs, np.full((len(numbers), 1, 1), 4, np.int32), labels)

    weights = network.train(examples, 20_000, 5, 2, np.random.default_rng(0))
    odds = network.score(weights, *examples(np.arange(4))[:2])[:, 0]
    assert (odds * [-1, 1, 1, -1] > 3).all()


def test_the_order_network_learns_which_words_change_places():
    lines = ["red book falls", "book falls red", "falls book falls"] * 2000
    text = TokenizedText.from_lines(lines)
    traits, tokens = Traits.learn(text, text), np.arange(len(text.ids), dtype=np.int32)
    targets = tokens + np.tile([1, -1, *[0] * 7], 2000)
    weights = order.train(windows_of(traits, lines), (tokens, targets))
    odds = order.swap_odds(weights, windows_of(traits, lines[:2]))
    assert odds[0, 0] > 2 and (odds[[1, 3, 4], 0] < -2).all() and odds[0, 1] < -2


def test_a_word_is_anchored_to_its_rarest_partner_or_else_to_a_neighbours():
    text = TokenizedText.from_lines(["the the book"] * 10)
    source = windows_of(Traits.learn(text, text), ["book the the"])
    links = np.array([[0, 1, 2], [1, 1, 3]], np.int32)
    anchors = joint.Anchors.of(source, tuple(links), np.array([0, 3, 4, 5]), np.ones(3, np.int32))
    assert anchors.tokens.tolist() == [0, 0, 0, 2, 1]
    assert anchors.roles.tolist() == [joint.BEFORE, joint.LINKED, joint.AFTER, 0, joint.BEFORE]


@pytest.fixture(scope="module")
def decoded(toy_model):
    """The toy model's n-best lists of a sentence that follows another in its shard."""
    model = smt.Translator(toy_model).decoder.model
    sentences = ["the city", "omar saw the book , qq the school ."]
    job = Job.of(model, [[Token(word, word) for word in line.split()] for line in sentences])
    (found,) = Decoder(model).decode(job, model.config.weights, 40)
    return model, job, found, sentences[1]


def test_the_search_ranks_by_the_features_that_it_reports(decoded):
    model, _, found, _ = decoded
    scores = (found.features @ model.config.weights)[found.bounds[1] :]
    assert len(scores) > 20 and (np.diff(scores) < 1e-4).all()


def test_the_decoders_features_are_the_networks_own_scores(decoded):
    model, job, found, sentence = decoded
    networks, columns = model.networks, model.config.columns
    source, layout = windows_of(networks.source, [sentence]), networks.layout
    odds = order.swap_odds(networks.order, source)
    for number in range(found.bounds[1], found.bounds[2]):
        steps = found.steps_of(number, job)
        turns = {token: turn for turn, step in enumerate(steps) for token in step.source}
        swaps = [
            odds[first, second - first - 1]
            for first, second in combinations(sorted(turns), 2)
            if turns[second] < turns[first] and second - first <= order.REACH
        ]
        expected = pytest.approx([sum(swaps), len(swaps)], abs=1e-3)
        assert found.features[number, columns(FeatureKind.WORD_ORDER)] == expected

        links = np.array(found.links_of(number, model.table), np.int32).T.copy()
        bounds = np.array([0, *(step.target.stop for step in steps)])
        starts = np.array([step.source.start for step in steps], np.int32)
        anchors = joint.Anchors.of(source, tuple(links), bounds, starts)
        words = networks.target.of(found.words_of(number, job))
        padded = np.pad(words, ((joint.HISTORY, 0), (0, 0)), constant_values=EDGE)
        past = [layout.target_rows(padded[joint.HISTORY - n : -n], n) for n in (1, 2, 3)]
        inputs = np.hstack([layout.source_rows(source, anchors), *past])
        outputs = layout.target_rows(words[:, None], 0)
        score = np.mean([network.score(own, inputs, outputs).sum() for own in networks.joint])
        expected = pytest.approx([score, np.count_nonzero(anchors.roles)], abs=1e-3)
        assert found.features[number, columns(FeatureKind.JOINT)] == expected


def test_a_line_translates_alike_beside_any_others(toy, toy_model):
    translator, lines = smt.Translator(toy_model), toy[1][0][:6]
    together = [(found.text, found.score) for found in translator.nbest(["", *lines], 1)][1:]
    alone = [next(translator.nbest([line], 1)) for line in lines]
    assert together == [(found.text, found.score) for found in alone]


def test_the_least_risky_translation_shares_most_with_the_others():
    text = TokenizedText.from_lines(["p q r s t", "", "a b c d x", "a b c d e", "y b c d e"])
    scores = np.array([0, -0.1, -0.2, -0.3, -0.4])
    assert least_risky(text.ids, text.bounds, scores) == 3
    assert least_risky(text.ids, text.bounds, 50 * scores) == 0


def test_a_plain_model_has_only_moses_features(toy, toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "m")
    smt.moses_train(*toy[0], folder, plain=True, tune_rounds=0, overwrite=True)
    config = read_config(folder / "moses.ini")
    assert max(feature.kind for feature in config.features) == FeatureKind.UNKNOWN
    assert config.risk is None and read_config(toy_model / "moses.ini").risk == (100, 0.4)
    assert len(config.weights) == 15 and not list(folder.glob("[cn]*"))


def test_networks_that_are_missing_or_half_named_are_refused(toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "m", ignore=shutil.ignore_patterns("networks"))
    with pytest.raises(UserError, match="networks is not a model folder"):
        smt.Translator(folder)
    lines = (folder / "moses.ini").read_text().splitlines()
    (folder / "moses.ini").write_text("\n".join(s for s in lines if "OrderNetwork" not in s))
    with pytest.raises(UserError, match="make its weights 0"):
        smt.Translator(folder)
