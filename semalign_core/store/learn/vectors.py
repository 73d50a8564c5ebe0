"""The word vectors that a lead has set for each language, so that learners can watch WMD without naming a path."""

import json
from pathlib import Path

from semalign_core.align.methods import Method, Settings, make_aligner
from semalign_core.store.database import Store


def class_vectors(store: Store, language: str) -> Settings | None:
    path, encoder = json.loads(store.setting(f"learn-vectors-{language}") or '["", ""]')
    return Settings(Path(path) if path else None, encoder) if path or encoder else None


def set_class_vectors(store: Store, language: str, settings: Settings) -> None:
    """Keep them only if they load. Settings with neither a file nor an encoder clear them."""
    if settings.vectors or settings.encoder:
        make_aligner(language, Method.WMD, settings)
    path = str(settings.vectors.resolve()) if settings.vectors else ""
    store.set_setting(f"learn-vectors-{language}", json.dumps([path, settings.encoder]))
