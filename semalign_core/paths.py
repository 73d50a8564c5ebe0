"""Where the app and its resources are, and paths that users type."""

from os.path import expanduser
from pathlib import Path

_BESIDE_PACKAGE = Path(__file__).resolve().parents[1]
_IN_WHEEL = _BESIDE_PACKAGE / "semalign_app"

APP_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else _BESIDE_PACKAGE
RESOURCES = APP_FOLDER / "resources"


def typed_path(text: str) -> Path:
    """Read a path as a shell would: without its quotes, and with `~` expanded unless it names no user.

    >>> typed_path(' "~nobody9/my vectors.txt" ').parts
    ('~nobody9', 'my vectors.txt')
    """
    text = text.strip().replace("\0", "")
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        text = text[1:-1]
    return Path(expanduser(text))  # noqa: PTH111 - Path's own raises on an unknown user
