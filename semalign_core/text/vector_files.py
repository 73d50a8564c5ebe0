"""Word vectors from any kind of file that gensim reads."""

import pickle
import re
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

from semalign_core.errors import SemAlignError

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_ARRAY_PARTS = ("_reconstruct", "ndarray", "dtype", "scalar", "_frombuffer")


def read_vectors(path: Path) -> Any:
    """Read word2vec (text or binary), GloVe, fastText or gensim's own format, compressed or not."""
    try:
        return _read(path.resolve(), path.stat().st_mtime_ns)
    except OSError as error:
        raise SemAlignError(f"Cannot read it: {error.strerror or error}", file=str(path)) from None
    except (ValueError, EOFError, IndexError, TypeError, AttributeError, pickle.UnpicklingError, zlib.error) as error:
        message = f"These are not word vectors that gensim reads ({str(error)[:100]})"
        raise SemAlignError(message, file=str(path)) from None


@lru_cache(maxsize=1)
def _read(path: Path, _changed_at: int) -> Any:
    from gensim import utils
    from gensim.models import KeyedVectors, fasttext

    with utils.open(path, "rb") as file:
        start = file.read(4096)
    if start.startswith(b"PK\x03\x04"):
        raise ValueError("it is a zip archive; unpack it first")
    if start.startswith(_FASTTEXT_MAGIC):
        return fasttext.load_facebook_vectors(str(path))
    if start.startswith(b"\x80"):
        return _read_saved(path)
    header = re.match(rb"\d+ \d+\s*\n", start)
    is_binary = header is not None and not re.match(rb"\S+ [-\d.e+]+\s", start[header.end() :])
    return KeyedVectors.load_word2vec_format(path, binary=is_binary, no_header=not header, unicode_errors="replace")


class _Inert:
    """Stands in for every class and function that a pickle names, but for numpy's arrays."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        vars(self).update(state if isinstance(state, dict) else {})

    def __setitem__(self, *_: object) -> None:
        pass


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(module, name) if module.split(".")[0] == "numpy" and name in _ARRAY_PARTS else _Inert


def _read_saved(path: Path) -> Any:
    """Read what gensim's `save` wrote. That is a pickle, which gensim's `load` would let run any code."""
    import numpy as np
    from gensim import utils
    from gensim.models import KeyedVectors

    with utils.open(path, "rb") as file:
        saved = _ArraysOnly(file).load()
    saved, prefix = (saved.wv, ".wv") if hasattr(saved, "wv") else (saved, "")
    words = saved.index_to_key
    rows = saved.vectors if getattr(saved, "vectors", None) is not None else np.load(f"{path}{prefix}.vectors.npy")
    vectors = KeyedVectors(rows.shape[1])
    vectors.add_vectors(words, rows)
    return vectors
