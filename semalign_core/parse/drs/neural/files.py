"""Tensors on disk, as safetensors: numbers and text, with no pickled code."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from semalign_core.errors import SemAlignError
from semalign_core.files import write_whole


def write_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    write_whole({path: [save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()})]})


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
