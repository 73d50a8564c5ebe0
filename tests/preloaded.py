"""What `tests.forks` loads once for all commands and servers: the libraries, the languages and the name lexicon."""

import gc
import importlib
import tempfile
from contextlib import closing
from pathlib import Path

from semalign_core.project.samples import add_samples_once
from semalign_core.store.database import Store

for module in ("altair", "pandas", "pyarrow", "pytest", "scipy.optimize", "streamlit.web.cli", "semalign_core.cli"):
    importlib.import_module(module)
with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder, "samples.db"))) as store:
    add_samples_once(store)
gc.freeze()
