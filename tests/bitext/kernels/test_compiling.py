import os
import subprocess
import sys
import tempfile
import time

import pytest

from bitext.kernels.compiling import kernel


def test_kernels_run_where_no_cache_can_be_written(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)  # With this Numba tries each folder.
    uncached = kernel(lambda number: number + 1)
    assert uncached(1) == 2 and uncached.stats.cache_path is None


def test_a_kernel_is_compiled_again_when_one_that_it_calls_changes(write, tmp_path):
    head = "from bitext.kernels.compiling import kernel\n"
    write("caller.py", f"{head}from callee import inner\n@kernel\ndef outer():\n return inner()\n")

    def answer_with(number):
        callee = write("callee.py", f"{head}@kernel\ndef inner():\n return {number}\n")
        os.utime(callee, (time.time(), time.time()))
        program = "import caller; print(caller.outer())"
        return int(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path))

    assert [answer_with(1), answer_with(22)] == [1, 22]


def run_kernel(folder, prologue=""):
    program = f"import caller\n{prologue}\nprint(caller.answer())"
    ran = subprocess.run([sys.executable, "-B", "-c", program], cwd=folder, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    return int(ran.stdout), ran.stderr.decode()


@pytest.fixture
def caller(write, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    head = "from bitext.kernels.compiling import kernel\nfrom sizes import SIZE\n"
    write("caller.py", f"{head}@kernel\ndef answer():\n return SIZE\n")
    return write("sizes.py", "SIZE = 1").parent


def test_a_kernel_is_compiled_again_when_a_constant_in_another_file_changes(caller, write):
    assert run_kernel(caller)[0] == 1
    write("sizes.py", "SIZE = 22")
    assert run_kernel(caller)[0] == 22


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
def test_kernels_run_with_a_full_or_damaged_cache(caller):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))"
    answer, notes = run_kernel(caller, full)
    assert answer == 1 and "cannot keep compiled kernels for later runs: File too large" in notes
    assert run_kernel(caller) == (1, "")
    for file in caller.glob("__pycache__/*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert run_kernel(caller) == (1, "")


def test_a_cached_kernel_loads_without_the_compiler_which_still_works_afterwards(caller):
    run_kernel(caller)
    loading = "import sys; caller.answer(); assert 'numba.np.linalg' not in sys.modules"
    compiling = "import numba; assert numba.njit(lambda: caller.answer() + 1)() == 2"
    assert run_kernel(caller, f"{loading}\n{compiling}") == (1, "")
