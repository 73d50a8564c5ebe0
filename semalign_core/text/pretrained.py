"""Load a Hugging Face model, by its name or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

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


def require_offsets(tokeniser: Any, name: str) -> None:
    """Refuse a tokeniser that cannot say which characters each of its pieces came from."""
    if not tokeniser.is_fast:
        raise SemAlignError(
            f"{name} has only a slow tokeniser, which gives no character offsets; "
            "choose an encoder with a fast one, such as google-bert/bert-base-multilingual-cased"
        )
