import pytest


@pytest.fixture(scope="session")
def words():
    return [f"w{number}" for number in range(40)]


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory, words):
    """A tiny untrained BERT that reads 16 positions, in which a word is most like itself."""
    transformers = pytest.importorskip("transformers", reason="needs the embeddings extra")
    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##x", "ある", "##い", *words]
    numbered = {piece: number for number, piece in enumerate(vocabulary)}
    transformers.BertTokenizer(vocab=numbered).save_pretrained(folder)
    transformers.set_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=4, max_position_embeddings=16, **sizes
    )
    model = transformers.BertModel(config)
    model.embeddings.position_embeddings.weight.data.zero_()
    model.save_pretrained(folder)
    return str(folder)
