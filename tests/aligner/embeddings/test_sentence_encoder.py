"""Sentence vectors, from a tiny untrained encoder."""

import json

import numpy as np
import pytest

import smt
from aligner.embeddings.sentences import SentenceEncoder
from bitext.runtime.workers import Workers

torch = pytest.importorskip("torch", reason="needs the embeddings extra")
transformers = pytest.importorskip("transformers", reason="needs the embeddings extra")

WORDS = [f"w{n}" for n in range(30)]
SENTENCES = ["w1 w2", " ".join(WORDS), "w3", "w1 w2", "w4 w5 w6"]


@pytest.mark.parametrize("pooling", ["mean", "first", "dense"])
def test_vectors_are_those_of_each_sentence_alone(tmp_path, pooling):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    tokenizer = transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)})
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=1, max_position_embeddings=16, **sizes
    )
    model = transformers.BertModel(config).eval()
    tokenizer.save_pretrained(tmp_path), model.save_pretrained(tmp_path)
    for module in {"mean": [], "first": ["1_Pooling"], "dense": ["1_Pooling", "2_Dense"]}[pooling]:
        (tmp_path / module).mkdir()
        (tmp_path / module / "config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))

    found = SentenceEncoder(str(tmp_path), Workers(threads=2)).vectors(SENTENCES)
    for sentence, vector in zip(SENTENCES, found, strict=True):
        with torch.inference_mode():
            output = model(
                **tokenizer(sentence, truncation=True, max_length=14, return_tensors="pt")
            )
        states = output.last_hidden_state[0]
        alone = {"mean": states.mean(0), "first": states[0], "dense": output.pooler_output[0]}[
            pooling
        ]
        assert vector == pytest.approx(alone.numpy() / np.linalg.norm(alone.numpy()), abs=0.02)
    assert smt.align_sentences(SENTENCES, SENTENCES, sentences=True, encoder=str(tmp_path)).pairs()
