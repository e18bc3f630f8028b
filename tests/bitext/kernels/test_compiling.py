import subprocess
import sys

import numpy as np
import pytest

from bitext.kernels.compiling import allocating_kernel, kernel

HEAD = "from bitext.kernels.compiling import kernel\n"


def test_arguments_of_other_types_get_code_of_their_own(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    numbers = np.arange(6)
    given = numbers, numbers[::2], numbers.astype("f4"), numbers[1:]
    for _ in range(2):  # The second kernel loads what the first has compiled.
        second = kernel(lambda pair: pair[0][1] + pair[1])
        assert [second((array, 1)) for array in given] == [2, 3, 2, 3]
        assert second((numbers, 0.5)) == 1.5
        assert len(list(tmp_path.rglob("*.kernel"))) == 4
    with pytest.raises(TypeError, match="not list"):
        second(([1, 2], 1))


def test_a_loaded_kernel_can_raise_and_return_arrays(monkeypatch, tmp_path):
    def ones(size):
        if size < 0:
            raise IndexError("negative")
        return np.ones(size, np.int32)

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert allocating_kernel(ones)(2).tolist() == [1, 1]
    monkeypatch.setattr("numba.njit", None)
    loaded = allocating_kernel(ones)
    assert loaded(3).tolist() == [1, 1, 1]
    with pytest.raises(IndexError, match="negative"):
        loaded(-1)


def run_kernel(folder, prologue=""):
    program = f"import caller\n{prologue}\nprint(caller.answer())"
    ran = subprocess.run([sys.executable, "-B", "-c", program], cwd=folder, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    return int(ran.stdout), ran.stderr.decode()


@pytest.fixture
def caller(write, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    write("callee.py", f"{HEAD}import sizes\n@kernel\ndef inner():\n return sizes.SIZE\n")
    write("caller.py", f"{HEAD}from callee import inner\n@kernel\ndef answer():\n return inner()\n")
    folder = write("sizes.py", "SIZE = 1").parent
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "caches"))
    return folder


def test_a_kernel_is_compiled_again_when_what_it_uses_changes(caller, write):
    assert run_kernel(caller)[0] == 1
    write("sizes.py", "SIZE = 22")
    assert run_kernel(caller)[0] == 22
    write("callee.py", f"{HEAD}@kernel\ndef inner():\n return 333\n")
    assert run_kernel(caller)[0] == 333


def test_kernels_go_to_the_users_cache_if_the_package_cannot_be_written(caller, write):
    write("__pycache__", "This file stands in the way of the folder.")
    assert run_kernel(caller) == (1, "")
    assert len(list(caller.glob("caches/smt-suite/kernels/answer.*"))) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
def test_kernels_run_with_a_full_or_damaged_cache(caller):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))"
    answer, notes = run_kernel(caller, full)
    assert answer == 1 and "cannot keep compiled kernels for later runs: File too large" in notes
    assert run_kernel(caller) == (1, "")
    for file in caller.glob("__pycache__/*.kernel"):
        file.write_bytes(file.read_bytes()[:40])
    assert run_kernel(caller) == (1, "")


def test_a_cached_kernel_loads_without_numba_which_still_works_afterwards(caller):
    run_kernel(caller)
    loading = "import sys; caller.answer(); assert 'numba' not in sys.modules"
    compiling = "import numba; assert numba.njit(lambda: caller.answer() + 1)() == 2"
    assert run_kernel(caller, f"{loading}\n{compiling}") == (1, "")
