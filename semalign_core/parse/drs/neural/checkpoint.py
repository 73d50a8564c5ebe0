"""An unfinished run, kept inside the model's folder until the model is written."""

import hashlib
import shutil
from pathlib import Path

import torch

from semalign_core.errors import SemAlignError
from semalign_core.files import write_whole
from semalign_core.parse.drs.neural.files import read_tensors, write_tensors
from semalign_core.parse.drs.neural.model import FILES
from semalign_core.parse.drs.settings import Settings
from semalign_core.parse.models import MANIFEST
from semalign_core.version import VERSION

_OWN_FOLDER = "unfinished"


class Checkpoint:
    def __init__(self, model: Path, settings: Settings) -> None:
        """Refuse a folder that holds anything but this same run."""
        self._folder = model / _OWN_FOLDER
        self._state, self._mark = self._folder / "state.safetensors", self._folder / "run"
        self._run = hashlib.sha256(repr((VERSION, settings)).encode()).hexdigest().encode()
        self.vectors = self._folder / "vectors"
        try:
            held = {path.name for path in model.glob("[!.]*")} if model.is_dir() else set()
            is_ours = self._mark.is_file() and held <= {_OWN_FOLDER, *FILES}
            if MANIFEST in held:
                raise SemAlignError("It holds a trained model; choose another folder", file=str(model))
            if model.is_file() or (held and not is_ours):
                raise SemAlignError("It is not an empty folder; choose another", file=str(model))
            if self._state.exists() and self._mark.read_bytes() != self._run:
                message = (
                    "It holds an unfinished run with other data or options; repeat those, or choose another folder"
                )
                raise SemAlignError(message, file=str(model))
        except OSError as error:
            raise SemAlignError(f"Cannot read it: {error.strerror}", file=str(model)) from None

    def begin(self) -> None:
        write_whole({self._mark: [self._run]})

    def save(self, network: torch.nn.Module, optimiser: torch.optim.Optimizer, steps: int) -> None:
        tensors = {f"network/{name}": weights for name, weights in network.state_dict().items()}
        for number, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{name}": tensor for name, tensor in state.items()}
        write_tensors(self._state, tensors | {"steps": torch.tensor(steps)})

    def restore(self, network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> int:
        """Go back to the last save, and return the number of steps that it had done."""
        if not self._state.exists():
            return 0
        tensors = read_tensors(self._state)
        network.load_state_dict({name: tensors[f"network/{name}"] for name in network.state_dict()})
        states: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            if key.startswith("optimiser/"):
                _, number, name = key.split("/")
                states.setdefault(int(number), {})[name] = tensor
        optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
        return int(tensors["steps"])

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
