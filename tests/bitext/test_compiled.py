import tempfile

from bitext.compiled import kernel


def test_kernels_run_where_no_cache_can_be_written(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)  # With this Numba tries each folder.
    uncached = kernel(lambda number: number + 1)
    assert uncached(1) == 2 and uncached.stats.cache_path is None
