"""Where the app and its resources are."""

from pathlib import Path

_BESIDE_PACKAGE = Path(__file__).resolve().parents[1]
_IN_WHEEL = _BESIDE_PACKAGE / "semalign_app"

APP_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else _BESIDE_PACKAGE
RESOURCES = APP_FOLDER / "resources"
