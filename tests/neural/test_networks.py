# ruff: noqa: E402
import json
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from random import Random

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the neural extra")

from bitext import UserError
from bitext.runtime.workers import Workers
from fsa_translit import NamePair, evaluate
from fsa_translit.names.training_data import TrainingData
from neural import NeuralModel, Settings, train
from neural.curves import plot_curve
from neural.examples import START, Examples, Letters, by_length, examples_of, trimmed
from neural.fitting import Trainer, log_probabilities
from neural.networks import build_network
from neural.search import beam_search
from neural.settings import ARCHITECTURES

# cuDNN warns, and copies a layer's weights at every call, if they are not in one block.
pytestmark = pytest.mark.filterwarnings("error:RNN module weights")

CPU, ONE_THREAD = torch.device("cpu"), Workers(1)


def reversed_words(count, seed):
    """The toy task: a word backwards, in Greek letters."""
    random, greek = Random(seed), str.maketrans("abgde", "αβγδε")
    words = ["".join(random.choices("abgde", k=random.randint(2, 4))) for _ in range(count)]
    return [NamePair(word, word[::-1].translate(greek)) for word in words]


@pytest.fixture(scope="module")
def training_data():
    dev = reversed_words(60, seed=1)
    return TrainingData.of(set(reversed_words(900, seed=0)) - set(dev), dev)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    return request.param


@pytest.fixture
def exact(monkeypatch):
    for module in "neural.fitting", "neural.words":
        monkeypatch.setattr(f"{module}.recurrent_type", lambda device: torch.float32)


def toy(architecture="lstm", **changes):
    sizes = {"hidden": 32, "embedding": 10, "dropout": 0.0, "batch": 32, "learning_rate": 0.03}
    return Settings(architecture, **sizes | {"epochs": 10} | changes)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_learns(training_data, architecture, device):
    settings = toy(architecture, epochs=8 if architecture == "lstm" else 30, patience=30)
    model = train(training_data, settings, ["arabic"], "none", device=device, workers=ONE_THREAD)
    assert model.history[-1].dev_perplexity < 1.4 < model.history[0].dev_perplexity
    speller = model.transliterator(device=device)
    assert evaluate(speller, reversed_words(60, seed=1), "arabic").per_row.wer <= 35


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_search_finds_the_likeliest_of_all_spellings(architecture, exact):
    torch.manual_seed(0)
    letters, words = Letters("abxy"), ["ab", "ba", "bb"]
    network = build_network(toy(architecture), letters.size).eval()
    allowed = torch.tensor(letters.codes_of("xy").tolist())
    source = trimmed(letters.encode(words), CPU)
    found, scores = beam_search(network, source, START["latin"], allowed, 8)
    every = ["".join(text) for n in range(1, 7) for text in product("xy", repeat=n)]
    for word, spellings, claimed in zip(words, found.numpy(), scores.numpy(), strict=True):
        examples = Examples.of(letters, [word] * len(every), every, ["latin"] * len(every))
        true = log_probabilities(network, examples)
        best = np.argsort(-true)[:8]
        assert letters.decode(spellings) == [every[row] for row in best]
        assert claimed == pytest.approx(true[best], abs=1e-4)


def test_a_word_is_spelled_the_same_alone_and_in_a_batch(training_data, exact):
    speller = train(
        training_data, toy(epochs=2), rescore="none", workers=ONE_THREAD
    ).transliterator()
    words = [pair.latin for pair in reversed_words(15, seed=3)]
    for word, together in zip(words, speller.transliterate(words, 3), strict=True):
        assert [s.text for s in speller.transliterate([word], 3)[0]] == [s.text for s in together]


def test_batches_hold_each_word_once_and_need_no_padding():
    coded = Letters("a").encode(["a" * Random(n).randint(1, 6) for n in range(200)])
    batches = list(by_length(coded, 16, np.arange(200)))
    assert sorted(np.concatenate(batches)) == list(range(200))
    assert all(len(rows) <= 16 and trimmed(coded[rows], CPU).all() for rows in batches)


def same_weights(one, other):
    return all(map(torch.equal, one.network.parameters(), other.network.parameters()))


def test_a_resumed_run_ends_as_an_unbroken_one(training_data, tmp_path, device):
    settings, checkpoint = toy(epochs=2, dropout=0.2), tmp_path / "run.safetensors"
    run = partial(train, training_data, device=device, workers=ONE_THREAD)

    def interrupt(step, done, total):
        if step.startswith("epoch 2") and done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(settings, checkpoint=checkpoint, workers=Workers(1, interrupt))
    resumed = run(settings, checkpoint=checkpoint)
    assert same_weights(resumed, run(settings))
    assert not same_weights(resumed, run(replace(settings, seed=1)))
    checkpoint.write_text("notes")
    with pytest.raises(UserError, match="not a checkpoint"):
        run(settings, checkpoint=checkpoint)


def test_a_checkpoint_is_refused_if_anything_about_the_run_differs(training_data, tmp_path):
    settings, checkpoint = toy(epochs=1), tmp_path / "run.safetensors"
    run = partial(train, rescore="none", checkpoint=checkpoint, workers=ONE_THREAD)
    first = run(training_data, settings)
    other_values = {str: lambda _: "seq2seq", int: lambda n: n + 2, float: lambda x: x + 0.01}
    changes = [
        {"settings": replace(settings, **{name: other_values[type(value)](value)})}
        for name, value in asdict(settings).items()
    ]
    reweighted = {pair: n + len(pair[0]) for pair, n in training_data.words.items()}
    changes += [{"directions": ["arabic"]}, {"start": first}]
    changes += [{"training_data": replace(training_data, words=reweighted)}]
    changes += [{"training_data": replace(training_data, dev_words=reweighted)}]
    for change in changes:
        with pytest.raises(UserError, match="other pairs or settings"):
            run(**{"training_data": training_data, "settings": settings} | change)


@pytest.mark.parametrize("overflowing", ["output.bias", "mix.weight"])
def test_one_optimisers_overflow_does_not_reach_the_other(training_data, overflowing, device):
    """Adam has the first of these weights, and Muon the second."""
    letters = Letters.of(training_data.writing)
    trainer = Trainer(build_network(toy(), letters.size).to(device), toy())
    trainer.scaler = torch.amp.GradScaler(device, init_scale=1024)
    factors = iter([float("nan")])
    trainer.network.get_parameter(overflowing).register_hook(lambda g: g * next(factors, 1))
    trainer.train_epoch(*examples_of(training_data.words, letters, ["arabic"]), None)
    assert trainer.scaler.get_scale() == 512
    assert all(weights.isfinite().all() for weights in trainer.best.parameters())


def test_a_copy_puts_each_recurrent_layer_in_one_block_again(monkeypatch):
    network, flattened = build_network(toy(), 10), []
    monkeypatch.setattr(torch.nn.RNNBase, "flatten_parameters", lambda rnn: flattened.append(rnn))
    copied = network.copy()
    assert flattened == [*copied.encoder, *copied.decoder]


@pytest.mark.parametrize(
    "change", [{"hidden": 64}, {"embedding": 10**10}, {"architecture": "seq2seq"}, {"layers": 3}]
)
def test_a_model_whose_shapes_do_not_fit_is_refused(training_data, tmp_path, change):
    train(training_data, toy(epochs=1), rescore="none", workers=ONE_THREAD).save(tmp_path / "model")
    path = tmp_path / "model" / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["settings"]["network"] |= change
    path.write_text(json.dumps(manifest))
    with pytest.raises(UserError):
        NeuralModel.load(tmp_path / "model")


def test_training_stops_when_dev_gets_worse_and_keeps_the_best(tmp_path):
    pairs = reversed_words(300, seed=0)
    contrary = [NamePair(latin, greek[::-1]) for latin, greek, *_ in pairs[:40]]
    model = train(TrainingData.of(pairs, contrary), toy(epochs=30, patience=2), workers=ONE_THREAD)
    on_dev = [epoch.dev_perplexity for epoch in model.history]
    assert len(on_dev) == np.argmin(on_dev) + 3 < 30
    plot_curve(model.history, tmp_path / "curve.png")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    model.save(tmp_path / "model")
    loaded = NeuralModel.load(tmp_path / "model")
    assert (loaded.history, loaded.settings) == (model.history, model.settings)
    assert same_weights(loaded, model)


def test_a_model_can_start_from_one_with_other_letters(training_data):
    first = train(training_data, toy(epochs=5), rescore="none", workers=ONE_THREAD)
    more = TrainingData.of([*training_data.pairs, NamePair("cc", "σσ")], reversed_words(60, seed=1))
    barely = toy(epochs=1, learning_rate=1e-6)
    second = train(more, barely, rescore="none", workers=ONE_THREAD, start=first)
    best = min(epoch.dev_perplexity for epoch in first.history)
    assert second.history[0].dev_perplexity == pytest.approx(best, rel=0.1)


def test_the_papers_preset():
    settings = Settings.of(75_000, "bi-att-seq2seq")
    assert (settings.hidden, settings.embedding, settings.batch) == (150, 10, 256)


def test_adapting_takes_up_the_habit_of_the_dev_pairs():
    """The dev and test pairs write a as ω, but most training pairs do not."""
    usual = sorted(set(reversed_words(3000, seed=0)))
    Random(0).shuffle(usual)
    habit = [pair._replace(arabic=pair.arabic.replace("α", "ω")) for pair in usual]
    training_data = TrainingData.of(usual[:240] + habit[240:380], habit[380:580])
    plain, adapted = (
        train(training_data, toy(), ["arabic"], "none", adapt, workers=ONE_THREAD).transliterator()
        for adapt in (False, True)
    )
    assert evaluate(adapted, habit[580:], "arabic").per_row.wer < 10
    assert evaluate(plain, habit[580:], "arabic").per_row.wer > 20


def test_a_network_learns_the_native_tag_and_keeps_it_when_saved(monkeypatch, tmp_path):
    """A native name has a after each consonant, and a foreign one has o."""
    monkeypatch.setattr("fsa_translit.names.training_data._FEWEST_NATIVE_WORDS", 100)
    consonants = dict(zip("مدرسكن", "mdrskn", strict=True))
    pairs = [
        NamePair("".join(consonants[c] + vowel for c in word), "".join(word), weight, vowel == "a")
        for word in product(consonants, repeat=3)
        for vowel, weight in (("a", 1), ("o", 5))
    ]
    model = train(TrainingData.of(pairs), toy(), ["latin"], "none", workers=ONE_THREAD)
    model.save(tmp_path / "model")
    alone, stem = (
        NeuralModel.load(tmp_path / "model").transliterator().transliterate(["مدس", "عبد المدس"])
    )
    assert alone[0].text == "Modoso"
    assert stem[0].text.endswith("Madasa")
