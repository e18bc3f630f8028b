"""Ending on Ctrl-C or SIGTERM in a way that lets half-written files be removed."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Inside, SIGTERM raises `SystemExit`. The status is then the usual 128 plus the signal."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    # Only the main thread may set a handler, and a signal that the caller ignores stays ignored.
    numbers = [signal.SIGINT, signal.SIGTERM] * (
        threading.current_thread() is threading.main_thread()
    )
    earlier = {n: signal.signal(n, stop) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    except BaseException:
        if not received:
            raise
        # Whatever was running may have wrapped our exception in its own, as Numba does.
        print("Stopped.", file=sys.stderr)
        raise SystemExit(128 + received[0]) from None
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
