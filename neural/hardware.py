"""Where networks run, and in what precision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from bitext.errors import UserError


def choose_device(name: str | None = None) -> torch.device:
    """Give the device `cpu` or `cuda`. The default is a CUDA GPU if there is one."""
    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("PyTorch finds no CUDA GPU. Leave out --device, or choose cpu")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def fast_type(device: torch.device) -> torch.dtype:
    """Give the 16-bit type that the hardware multiplies natively, or float32 if it has none."""
    if device.type == "cuda":
        # By default PyTorch also says yes for cards that only emulate it, such as the T4 and V100.
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if is_native else torch.float16
    capabilities = torch.cpu.get_capabilities()
    has_bfloat16 = any(capabilities.get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if has_bfloat16 else torch.float32


def recurrent_type(device: torch.device) -> torch.dtype:
    """Give `fast_type` for recurrent networks, which PyTorch runs with cuDNN only in float16."""
    return torch.float16 if device.type == "cuda" else fast_type(device)


def limit_cpu_caches() -> None:
    """oneDNN keeps buffers for a thousand shapes of batch, which adds a gigabyte and no speed.

    It reads these limits at its first use, so they do not affect a process that has trained.
    """
    for name in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":
        os.environ.setdefault(name, "64")


def mixed_precision(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    """Multiply float32 weights in `dtype`. With float32 this does nothing."""
    return torch.autocast(device.type, dtype, enabled=dtype != torch.float32)


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    """Set, for a while, how many threads PyTorch spreads this thread's work over."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
