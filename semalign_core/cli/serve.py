"""`semalign serve`."""

import tomllib
from typing import Annotated

import typer

from semalign_core.cli.terminal import warn
from semalign_core.paths import APP_FOLDER


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default the first free one from 8501.")] = None,
) -> None:
    """Open the workbench in the browser."""
    from streamlit.web import cli

    from semalign_core.store.database import Store

    store = Store()  # a database that cannot be opened is better reported here than on a page
    warn(f"Work is saved in {store.description}")
    store.close()
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    local = tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text("utf-8"))["server"]["allowedHosts"]
    if host not in (*local, "::1"):
        warn(f"Anyone who can reach {host} can read and change every corpus: there is no sign-in")
        flags.append("--server.allowedHosts=*")
    cli.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")
