"""The scripts that rebuild the shipped models are too slow to run here, but must still load."""

from importlib import import_module

import pytest

from tests.helpers import ROOT

SCRIPTS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted(ROOT.glob("experiments/models/**/*.py"))
    if path.stem != "__init__"
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_finds_all_that_it_imports(script):
    for library in "torch", "transformers":
        pytest.importorskip(library, reason="needs the embeddings extra")
    assert import_module(script).__doc__
