import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext import UserError
from bitext.storage.model_folders import (
    growing_folder,
    load_folder,
    pack_strings,
    save_folder,
    unpack_strings,
)
from bitext.storage.output import check_output, write_lines
from tests.helpers import save_toy


def test_a_failed_write_leaves_the_old_file(write, tmp_path):
    def lines():
        yield "new"
        raise KeyboardInterrupt

    path = write("out", "old\n")
    with pytest.raises(KeyboardInterrupt):
        write_lines(path, lines())
    assert path.read_text() == "old\n"
    assert list(tmp_path.iterdir()) == [path]


def test_output_is_compressed_as_its_name_says(tmp_path):
    write_lines(tmp_path / "out.gz", ["كتاب"])
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() == "كتاب\n"


def test_an_output_never_replaces_an_input(write, tmp_path):
    path = write("in", "text")
    with pytest.raises(UserError, match="also an input"):
        check_output(tmp_path / "." / "in", [None, path])


@given(st.lists(st.text()))
def test_any_string_survives_packing(strings):
    assert unpack_strings(pack_strings(strings)) == strings


def test_a_model_can_be_moved(tmp_path):
    save_toy(tmp_path / "part", 7)
    save_toy(tmp_path / "model", parts={"inner": tmp_path / "part"})
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    folder = load_folder(moved, "toy", 1)
    assert (folder.settings, folder.arrays["values"].tolist()) == ({"size": 3}, [1, 1, 1])
    assert load_folder(moved / "inner", "toy", 1).arrays["values"].tolist() == [7, 7, 7]


def test_only_a_model_is_overwritten_and_only_when_asked(tmp_path, write):
    model = tmp_path / "model"
    save_toy(model)
    with pytest.raises(UserError, match="--overwrite"):
        save_toy(model, 2)
    save_toy(model, 2, overwrite=True)
    assert load_folder(model, "toy", 1).arrays["values"][0] == 2
    write("model/notes.txt", "mine")
    with pytest.raises(UserError, match="notes.txt"):
        save_toy(model, overwrite=True)
    with pytest.raises(UserError, match="not a model folder"):
        save_toy(tmp_path, overwrite=True)


@pytest.mark.parametrize("damage", [lambda b: b[:-4], lambda b: b[:-1] + b"\7", lambda b: b""])
def test_a_damaged_array_is_refused(tmp_path, damage):
    save_toy(tmp_path / "model")
    file = tmp_path / "model" / "values.npy"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(UserError, match="damaged"):
        load_folder(tmp_path / "model", "toy", 1)


def test_a_newer_or_different_model_is_refused(tmp_path):
    save_toy(tmp_path / "model")
    with pytest.raises(UserError, match="kind 'toy'"):
        load_folder(tmp_path / "model", "aligner", 1)
    file = tmp_path / "model" / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 2}))
    with pytest.raises(UserError, match="Upgrade"):
        load_folder(tmp_path / "model", "toy", 1)


def test_arrays_saved_piece_by_piece_are_those_saved_whole(tmp_path):
    whole = {"a": np.arange(3000).reshape(-1, 3), "none": np.zeros(0, "i4,f4")}
    save_folder(tmp_path / "whole", "kind", 1, {}, whole, {})
    with growing_folder(tmp_path / "pieces", "kind", 1, {}) as folder:
        for rows in slice(0), slice(9), slice(9, None):
            folder.append({name: array[rows] for name, array in whole.items()})
    for file in (tmp_path / "whole").iterdir():
        assert file.read_bytes() == (tmp_path / "pieces" / file.name).read_bytes()
    assert (load_folder(tmp_path / "pieces", "kind", 1).arrays["a"] == whole["a"]).all()
