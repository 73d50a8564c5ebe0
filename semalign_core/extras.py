"""Import a library that only an extra installs."""

import importlib
from types import ModuleType

from semalign_core.errors import SemAlignError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SemAlignError(f'This needs {error.name}; in SemAlign\'s folder, run: pip install ".[{extra}]"') from None
