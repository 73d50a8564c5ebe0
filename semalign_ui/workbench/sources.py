"""Join the workbench's scripts and styles. A component is one module, so its scripts share a scope, in order."""

from pathlib import Path

FOLDER = Path(__file__).parent


def scripts(*names: str, folder: Path = FOLDER) -> str:
    return "".join((folder / "js" / f"{name}.js").read_text("utf-8") for name in names)


def styles(*names: str, folder: Path = FOLDER) -> str:
    return "".join((folder / "css" / f"{name}.css").read_text("utf-8") for name in names)
