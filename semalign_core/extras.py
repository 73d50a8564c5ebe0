"""Import a library that only an extra installs."""

import importlib
import sys
from types import ModuleType

from semalign_core.errors import SemAlignError
from semalign_core.paths import APP_FOLDER


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SemAlignError(f"This needs {error.name}. To add it, run: {install_command(extra)}") from None


def install_command(extra: str) -> str:
    """Name this very Python: its pip knows the installed SemAlign, where another would look the name up on PyPI."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    is_checkout = (APP_FOLDER / "pyproject.toml").is_file()
    return f"{python} -m pip install " + (f'-e "{APP_FOLDER}[{extra}]"' if is_checkout else f'"semalign[{extra}]"')
