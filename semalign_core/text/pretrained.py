"""Load a Hugging Face model, by its name or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from semalign_core.errors import SemAlignError
from semalign_core.extras import import_extra


@contextmanager
def loading(what: str) -> Iterator[ModuleType]:
    """Yield a quiet `transformers`, and turn its failures into one line. Callers pass `trust_remote_code=False`."""
    _, transformers, safetensors = (import_extra(name, "neural") for name in ("torch", "transformers", "safetensors"))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except (OSError, ValueError, ImportError, safetensors.SafetensorError) as error:
        raise SemAlignError(f"Cannot load {what}: {' '.join(str(error).split())[:300]}") from None
