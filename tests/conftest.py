from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from smt.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which live beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return folder


@pytest.fixture
def run():
    """Run `smt-suite` in this process. A traceback fails the test."""

    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)

    return invoke


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a temporary file, exactly as given, and return its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
