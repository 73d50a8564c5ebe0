"""Tensors on disk, as safetensors: numbers and text, with no pickled code."""

import os
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from semalign_core.errors import SemAlignError


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file only once all of it is written, so that a stopped run leaves the old one."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        raise SemAlignError(f"Cannot write it: {error.strerror}", file=str(path)) from None


def write_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    write_whole(path, save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}))


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        tensors = dict(load(path.read_bytes()))
    except OSError as error:
        raise SemAlignError(f"Cannot read it: {error.strerror}", file=str(path)) from None
    except SafetensorError:
        raise SemAlignError("The file is damaged", file=str(path)) from None
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise SemAlignError("The file is damaged: some of its weights are not numbers", file=str(path))
    return tensors
