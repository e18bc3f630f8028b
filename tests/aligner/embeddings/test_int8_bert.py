"""The 8-bit engine, against plain arithmetic and against Transformers."""

import numpy as np
import pytest

from aligner.embeddings.bert import Int8Bert
from aligner.embeddings.files import EncoderFiles
from aligner.embeddings.int8 import Int8Linear, has_avx2

pytestmark = pytest.mark.skipif(not has_avx2(), reason="needs a processor with AVX2")


@pytest.mark.parametrize("rows", [1, 3, 8])
def test_a_linear_layer_is_close_to_the_exact_one(rows):
    random = np.random.default_rng(rows)
    inputs, weights, bias = (
        random.standard_normal(shape, np.float32) for shape in ((rows, 64), (48, 64), 48)
    )
    inputs[0], weights[5] = 0, 0
    found = Int8Linear.of(weights, bias)(inputs)
    assert found == pytest.approx(inputs @ weights.T + bias, abs=0.6)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_greatest_inputs_and_weights_do_not_overflow(sign):
    weights = sign * np.random.default_rng(0).uniform(0.9, 1, (16, 3072)).astype(np.float32)
    inputs = np.ones((2, 3072), np.float32)
    inputs[1, 0] = -0.001
    found = Int8Linear.of(weights, np.zeros(16, np.float32))(inputs)
    assert found == pytest.approx(inputs @ weights.T, rel=0.01)


@pytest.mark.parametrize("family", ["Bert", "XLMRoberta"])
def test_states_are_those_of_transformers_in_any_batch(encoder_folder, tmp_path, family):
    import torch
    import transformers

    transformers.set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 2}
    config = getattr(transformers, f"{family}Config")(vocab_size=50, num_hidden_layers=2, **sizes)
    model = getattr(transformers, f"{family}ForMaskedLM")(config).eval()
    for weights in model.parameters():
        weights.data += 0.15 * torch.randn_like(weights)
    model.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(encoder_folder).save_pretrained(tmp_path)
    files, sequences = EncoderFiles(str(tmp_path)), [[2, 9, 8, 7, 3], [2, 3], [2, *range(5, 40), 3]]
    assert Int8Bert.can_run(files)
    network = Int8Bert(files, 2)
    for sequence, states in zip(sequences, network.states(sequences, [0, 1, 2]), strict=True):
        with torch.inference_mode():
            exact = model(torch.tensor([sequence]), output_hidden_states=True).hidden_states
        assert np.abs(states - torch.cat(exact).numpy()).mean() < 0.025
        assert (states == network.states([sequence], [0, 1, 2])[0]).all()
