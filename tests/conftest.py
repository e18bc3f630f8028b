from random import Random

import pytest
from click.testing import CliRunner
from hypothesis import settings

import smt
from smt.cli import main
from tests.helpers import EXAMPLES, ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which live beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def faults(shared_data):
    """The inputs of the known faults, which lie beside the public data."""
    return shared_data.parent / "faults"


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


@pytest.fixture(scope="session")
def example():
    """The bundled English and Arabic lines."""
    return [(EXAMPLES / f"news.{side}").read_text("utf-8").splitlines() for side in ("en", "ar")]


@pytest.fixture
def write_sides(write):
    """Write the lines of a source and of a target to temporary files, and return the two paths."""

    def write_files(source, target):
        sides = {"source": source, "target": target}
        return [write(name, "\n".join(lines) + "\n") for name, lines in sides.items()]

    return write_files


@pytest.fixture(scope="session")
def chinese():
    """English lines and their translations in Chinese without spaces. They are model-written."""
    people = {"mayor": "市长", "doctor": "医生", "lawyer": "律师"}
    acts = {"saw": "看见", "helped": "帮助", "thanked": "感谢"}
    cases = [(a, act, b) for a in people for act in acts for b in people if a != b] * 3
    return list(map(" ".join, cases)), [people[a] + acts[act] + people[b] for a, act, b in cases]


@pytest.fixture(scope="session")
def cipher():
    """Source lines, target lines and true links of an invented pair of languages.

    Each word has one translation. Neighbours sometimes swap, and the target has a stray particle.
    """
    random = Random(0)
    sources, targets, links = [], [], []
    words = ["".join(random.choices("bdfgklmnprst", k=5)) for _ in range(160)]
    for _ in range(400):
        chosen = random.choices(range(80), k=random.randint(3, 12))
        order = list(range(len(chosen)))
        if random.random() < 0.5:
            at = random.randrange(len(order) - 1)
            order[at : at + 2] = order[at + 1], order[at]
        if random.random() < 0.3:
            order.insert(random.randrange(len(order)), None)
        sources.append(" ".join(words[word] for word in chosen))
        targets.append(" ".join("uh" if i is None else words[80 + chosen[i]] for i in order))
        links.append(" ".join(f"{i}-{j}" for j, i in enumerate(order) if i is not None))
    return sources, targets, links


@pytest.fixture(scope="session")
def linked_words():
    """Align one pair, and give each link's reason by its two tokens."""

    def link(source, target, **options):
        left, right = source.split(), target.split()
        return {
            (left[i], right[j]): why for i, j, _, why in smt.align([source], [target], **options)[0]
        }

    return link


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A real Dask scheduler with two worker processes, all on loopback."""
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as running:
        yield running
