"""A trainer's whole state between two epochs, as one safetensors file."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from bitext.errors import UserError
from bitext.storage.output import replacing
from neural.fitting import Epoch, Trainer


def save_checkpoint(path: Path, trainer: Trainer, run: str) -> None:
    """Write the networks, optimisers and history. `run` is a hash of the data and settings."""
    tensors = dict(_networks(trainer).state_dict())
    for number, optimizer in enumerate(trainer.optimizers):
        for weights, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{number}.{weights}.{name}": t for name, t in state.items()}
    notes = {"run": run, "history": trainer.history, "scaler": trainer.scaler.state_dict()}
    try:
        with replacing(path) as partial:
            # Copies, since cuDNN keeps a layer's weights in one shared block.
            copies = {name: t.to("cpu", copy=True).contiguous() for name, t in tensors.items()}
            save_file(copies, partial, {"smt-suite": json.dumps(notes)})
    except (OSError, SafetensorError) as error:
        raise UserError(f"cannot write {path}: {error}") from error


def load_checkpoint(path: Path, trainer: Trainer, run: str) -> None:
    """Restore `trainer`. A checkpoint that was saved with another `run` is refused."""
    try:
        with safe_open(path, "pt") as file:
            notes = json.loads(file.metadata()["smt-suite"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{path} is cut short, or is not a checkpoint. Delete it, or choose another name"
        ) from error
    if notes["run"] != run:
        raise UserError(
            f"{path} is the checkpoint of other pairs or settings, or of another version of "
            "smt-suite. Delete it, or name another"
        )
    states = [optimizer.state_dict() for optimizer in trainer.optimizers]
    for key in [key for key in tensors if key.startswith("optimizer.")]:
        _, number, weights, name = key.split(".")
        states[int(number)]["state"].setdefault(int(weights), {})[name] = tensors.pop(key)
    for optimizer, state in zip(trainer.optimizers, states, strict=True):
        optimizer.load_state_dict(state)
    _networks(trainer).load_state_dict(tensors)
    if notes["scaler"]:
        trainer.scaler.load_state_dict(notes["scaler"])
    trainer.history = [Epoch(*epoch) for epoch in notes["history"]]


def _networks(trainer: Trainer) -> torch.nn.Module:
    return torch.nn.ModuleDict({n: getattr(trainer, n) for n in ("network", "average", "best")})
