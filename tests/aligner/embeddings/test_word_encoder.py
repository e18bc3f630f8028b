"""Similarities of words in context, from a tiny untrained encoder."""

import pickle
import shutil

import numpy as np
import pytest

import smt
from aligner.embeddings.words import FirstWordEncoder, WordEncoder
from bitext import UserError
from bitext.runtime.workers import Workers

transformers = pytest.importorskip("transformers", reason="needs the embeddings extra")
torch = pytest.importorskip("torch", reason="needs the embeddings extra")

ENGINES = pytest.mark.parametrize("kind", [WordEncoder, FirstWordEncoder])


def similarities(encoder, words, threads=1):
    source, target = [words[:20], ["w1x", "w2"]] * 2, [words[5:30], ["w2"], ["w3"], words]
    found = encoder.similarities(source, target, Workers(threads))
    return np.concatenate([pair.ravel() for pair in found])


@ENGINES
def test_long_sentences_are_read_whole(encoder_folder, words, kind):
    source, target = [words, ["w1x", "\u200f", "w2"]], [words[::-1], ["w2"]]
    long, short = kind(encoder_folder).similarities(source, target, Workers())
    assert (long.shape, short.shape) == ((40, 40, 6), (3, 1, 6))
    assert (long.argmax(axis=1) == np.arange(39, -1, -1)[:, None]).all()
    assert short[:, 0, 0].argmax() == 2


@ENGINES
def test_a_copy_on_other_threads_gives_the_same_bytes(encoder_folder, words, kind):
    encoder = kind(encoder_folder)
    copy = pickle.loads(pickle.dumps(encoder))
    assert (similarities(encoder, words) == similarities(copy, words, threads=2)).all()


def test_words_of_a_script_with_no_spaces_are_read_together(encoder_folder):
    cut, whole = WordEncoder(encoder_folder).similarities(
        [["あ", "る", "い", "w3"], ["あるい", "w3"]], [["w3", "ある"]] * 2, Workers()
    )
    assert (cut[0] == cut[1]).all() and (cut[2] != cut[0]).any()
    assert (np.maximum.reduceat(cut, [0, 3]) == whole).all()


def test_a_saved_model_remembers_its_encoder(encoder_folder, tmp_path):
    text = ["w1 w2 w3"], ["w3 w1 w2"]
    first = smt.align(*text, encoder=encoder_folder, save=tmp_path / "model")
    assert first.links[0] == [(0, 1), (1, 2), (2, 0)]
    assert list(smt.align(*text, model=tmp_path / "model")) == list(first)


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_encoder_is_refused(encoder_folder, tmp_path, file):
    shutil.copytree(encoder_folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:200])
    with pytest.raises(UserError, match="cannot load the encoder"):
        smt.WordAligner(encoder=str(tmp_path))


def test_a_budget_with_no_room_for_an_encoder_is_refused(encoder_folder):
    with pytest.raises(UserError, match="--memory allows"):
        smt.align(["w1"], ["w1"], encoder=encoder_folder, memory="700M")


def test_a_folder_without_an_encoder_is_refused(tmp_path):
    with pytest.raises(UserError, match="cannot load the encoder"):
        smt.WordAligner(encoder=str(tmp_path))


@pytest.mark.parametrize("saved", [torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("run", [None, torch.float32, torch.bfloat16, torch.float16], ids=str)
def test_weights_of_any_type_run_in_any_type(
    encoder_folder, words, tmp_path, monkeypatch, saved, run
):
    """This runs on a CUDA GPU if there is one. With no type to `run` in, the engine is chosen."""
    transformers.AutoTokenizer.from_pretrained(encoder_folder).save_pretrained(tmp_path)
    transformers.AutoModel.from_pretrained(encoder_folder).to(saved).save_pretrained(tmp_path)
    monkeypatch.setattr("neural.encoder.fast_type", lambda _: torch.float32)
    kind = FirstWordEncoder if run else WordEncoder
    exact = similarities(kind(encoder_folder), words)
    monkeypatch.setattr("neural.encoder.fast_type", lambda _: run or torch.float32)
    found = similarities(kind(str(tmp_path)), words)
    assert found == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize(("is_native", "dtype"), [(True, torch.bfloat16), (False, torch.float16)])
def test_a_card_that_only_emulates_bfloat16_gets_float16(monkeypatch, is_native, dtype):
    from neural.hardware import fast_type

    def is_supported(including_emulation=True):
        return is_native or including_emulation

    monkeypatch.setattr(torch.cuda, "is_bf16_supported", is_supported)
    assert fast_type(torch.device("cuda")) == dtype
