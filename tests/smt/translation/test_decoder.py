import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import read_lines
from smt import Translator
from smt.lm import score_text, train_language_model
from smt.translation.decoder import (
    Constraints,
    Decoder,
    Forced,
    Guess,
    Job,
    Model,
    Order,
    Token,
    Zone,
    bins,
)
from smt.translation.model_folder import untuned_config
from smt.translation.moses_ini import MosesConfig
from smt.translation.phrases import read_tables


def random_system(seed, limit, language_models):
    rng = random.Random(seed)

    def words(letters, most):
        return " ".join(rng.choices(letters, k=rng.randint(1, most)))

    pairs = {(words("abc", 2), words("wxyz", 2)) for _ in range(9)}
    table = {pair: [rng.uniform(0.05, 1) for _ in range(10)] for pair in sorted(pairs)}
    rows = [
        [f"{s} ||| {t} ||| {' '.join(map(str, scores[part]))}" for (s, t), scores in table.items()]
        for part in (slice(4), slice(4, None))
    ]
    lms = [
        train_language_model([words("wxyz", 6) for _ in range(30)], 3)
        for _ in range(language_models)
    ]
    features = untuned_config(3, 6).features
    config = MosesConfig(features[:2] + features[2:3] * language_models + features[3:], limit)
    config = config.with_weights(config.weights + [rng.uniform(-0.3, 0.3) for _ in config.weights])
    return Model(config, read_tables(rows[0], 4, rows[1]), lms), table, rng.choices("aabbccq", k=4)


def every_translation(model, table, sentence):
    """The best score of each output, by trying every order of every choice of phrases."""
    best, limit = {}, model.config.distortion_limit % 100

    def finish(steps):
        output = " ".join(target for _, _, target, _ in steps)
        reordering, jumps, before = np.zeros(6), 0, (None, 0, "", [1] * 10)
        for step in steps:
            kind = 0 if step[0] == before[1] else 1 if step[1] == before[0] else 2
            reordering[kind] += math.log(step[3][4 + kind])
            reordering[3 + kind] += math.log(before[3][7 + kind])
            jumps, before = jumps + abs(step[0] - before[1]), step
        fluency = [math.log(10) * score_text(lm, [output]).log10 for lm in model.language_models]
        scores = np.log([step[3][:4] for step in steps]).sum(0)
        unknown = -100 * sum(step[2] in sentence for step in steps)
        values = [*reordering, -jumps, *fluency, -len(output.split()), len(steps), *scores, unknown]
        best[output] = max(best.get(output, -math.inf), model.config.weights @ values)

    def extend(steps, left):
        if not left:
            finish(steps)
        for start in left:
            for end in range(start + 1, len(sentence) + 1):
                source, span = " ".join(sentence[start:end]), set(range(start, end))
                too_far = abs(start - (steps[-1][1] if steps else 0)) > limit
                if not span <= left or too_far or (start != min(left) and end - min(left) > limit):
                    continue
                options = [(t, scores) for (s, t), scores in table.items() if s == source]
                for option in options or [(source, [1] * 10)] * (len(span) == 1):
                    extend([*steps, (start, end, *option)], left - span)

    extend([], set(range(len(sentence))))
    return best


@pytest.mark.parametrize("seed", range(16))
def test_a_wide_search_lists_the_best_of_all_translations(seed):
    model, table, sentence = random_system(seed, [0, 2, 3, -1][seed % 4], 1 + seed % 3)
    job, weights = Job.of(model, [[Token(word, word) for word in sentence]]), model.config.weights
    (found,) = Decoder(model, pop_limit=5000).decode(job, weights, nbest=200)
    expected = every_translation(model, table, sentence)
    scores = found.features @ weights
    assert len(scores) >= min(len(expected), 50)
    assert scores == pytest.approx(sorted(expected.values(), reverse=True)[: len(scores)], abs=1e-4)
    outputs = [" ".join(found.words_of(n, job)) for n in range(len(scores))]
    assert scores == pytest.approx([expected[output] for output in outputs], abs=1e-4)


@pytest.mark.parametrize(("pop_limit", "limit"), [(1, 6), (2, -1), (25, 60), (40, 1)])
def test_any_beam_translates_every_word_of_a_long_sentence(pop_limit, limit):
    model, _, _ = random_system(0, limit, 1)
    words = [word for n in range(60) for word in ("a", "b", f"q{n}")]
    job = Job.of(model, [[], [Token(word, word) for word in words]])
    (found,) = Decoder(model, pop_limit).decode(job, model.config.weights)
    assert found.words_of(0, job) == []
    assert sorted(w for w in found.words_of(1, job) if w[0] == "q") == sorted(words[2::3])


@given(st.lists(st.floats(1e-5, 1e9) | st.none(), max_size=200))
def test_bins_give_an_item_within_two_percent_of_the_nearest(steps):
    queue, waiting = bins.Bins.for_items(len(steps)), {}
    for item, distance in enumerate([*steps, *[None] * len(steps)]):
        if distance is not None:
            bins.push(queue, distance, item)
            waiting[item] = distance
        elif waiting:
            assert 1.02 * min(waiting.values()) >= waiting.pop(bins.pop(queue))
    assert not waiting and not queue.used.any()


def test_moses_model_gives_moses_features_and_scores(moses_data, compare_nbest):
    translator = Translator(moses_data / "model", unknown="copy")
    ours = [found.in_moses_format() for found in translator.nbest(moses_data / "input.en", 10)]
    assert compare_nbest(ours, read_lines(moses_data / "nbest.gz")) >= 0.99


def test_a_model_from_moses_may_be_escaped_and_lack_features(write, run, tmp_path):
    write("table", "it &apos;s ||| c&apos; est ||| 0.5 ||| 0-0 1-1\n&#91; ||| &#91; &amp; ||| 1\n")
    ini = write(
        "moses.ini",
        "[feature]\nUnknownWordPenalty\nPhraseDictionaryMemory name=T num-features=1 path=table\n"
        "[distortion-limit]\n0\n[weight]\nT= 1\n",
    )
    expected = "c' est [ & |\nc' est [ &\n"
    assert (
        run("translate", ini, "--binarize", stdin="it 's [ |\nit &apos;s &#91;\n").stdout
        == expected
    )
    assert run("translate", tmp_path, "--nbest", 1, stdin="it 's\n").stdout == (
        "0 ||| c&apos; est ||| T= -0.693147 ||| -0.693147 ||| 0-0 1-1\n"
    )
    write("table", "it ||| il ||| 1\n")
    edited = run("translate", ini, stdin="it\n")
    assert (edited.stdout, "has changed" in edited.stderr) == ("il\n", True)


@pytest.mark.parametrize("seed", range(60))
def test_any_constraints_are_met_with_any_beam(seed):
    rng = random.Random(seed)
    model, _, _ = random_system(seed % 3, rng.choice([0, 2, 6, -1]), 1)
    size, demands = rng.randint(4, 24), Constraints()

    def zone(start=0):
        return Zone(*sorted(rng.sample(range(start, size + 1), 2)))

    demands.zones += (zone() for _ in range(rng.randrange(5)))
    for first in (zone() for _ in range(rng.randrange(4))):
        demands.orders += [Order(first, zone(first.end))] if first.end < size else []
    forced = Forced(*zone(), [Guess(["w"])], rng.choice(["exclusive", "inclusive", "constraint"]))
    demands.forced.append(forced)
    job = Job.of(
        model, [[Token(w, w) for w in rng.choices("abcq", k=size)]], constraints={0: demands}
    )
    (found,) = Decoder(model, rng.choice([1, 3, 100])).decode(job, model.config.weights, nbest=5)
    zones, orders = demands.for_search()
    for number in range(len(found.features)):
        steps = found.steps_of(number, job)
        visited = [position for step in steps for position in step.source]
        assert sorted(visited) == list(range(size))
        turn = {position: n for n, step in enumerate(steps) for position in step.source}
        for start, end in zones:
            own = {turn[position] for position in range(start, end)}
            assert sum(len(steps[n].source) for n in range(min(own), max(own) + 1)) == end - start
        for a, b, c, d in orders:
            assert max(map(turn.get, range(a, b))) < min(map(turn.get, range(c, d)))
        if forced.mode != "inclusive":
            step = steps[turn[forced.start]]
            assert forced.end - 1 in step.source
            assert "w" in found.words_of(number, job)[step.target.start : step.target.stop]
