"""Load a trained DRS parser."""

from pathlib import Path

from semalign_core.extras import import_extra
from semalign_core.parse.models import Parser


def require_neural() -> None:
    """Raise an error that names the extra, unless torch and transformers are installed."""
    for module in ("torch", "transformers", "safetensors"):
        import_extra(module, "neural")


def load(folder: Path) -> Parser:
    """Return the parser in a model's folder."""
    require_neural()
    from semalign_core.parse.drs.neural.model import DrsParser

    return DrsParser.load(folder)
