"""Import a library that only an extra installs."""

import importlib
import sys
from types import ModuleType

from semalign_core.errors import SemAlignError
from semalign_core.paths import APP_FOLDER


def import_extra(module: str, extra: str) -> ModuleType:
    """Return the module, or raise an error with the command that installs its extra."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SemAlignError(f"This needs {error.name}. To add it, run: {install_command(extra)}") from None


def install_command(extra: str) -> str:
    """Return the pip command for an extra.

    It names this very Python, whose pip knows the installed SemAlign; another would look the name up on PyPI.
    """
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    is_checkout = (APP_FOLDER / "pyproject.toml").is_file()
    return f"{python} -m pip install " + (f'-e "{APP_FOLDER}[{extra}]"' if is_checkout else f'"semalign[{extra}]"')
