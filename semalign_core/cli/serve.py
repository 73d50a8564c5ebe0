"""`semalign serve`."""

import tomllib
from typing import Annotated

import typer

from semalign_core.cli.terminal import warn
from semalign_core.paths import APP_FOLDER


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default the first free one from 8501.")] = None,
    public_name: Annotated[str, typer.Option(help="The host name under which a proxy offers the app.")] = "",
) -> None:
    """Open the workbench in the browser."""
    from streamlit.web import cli

    from semalign_core.store import accounts
    from semalign_core.store.database import Store

    store = Store()  # a database that cannot be opened is better reported here than on a page
    warn(f"Work is saved in {store.description}")
    is_private = accounts.is_loopback(host)
    if public_name or not is_private:
        accounts.require_accounts(store)
    store.close()
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    local = tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text("utf-8"))["server"]["allowedHosts"]
    if public_name:
        flags += [f"--browser.serverAddress={public_name}", "--server.headless=true"]
    elif not is_private:
        warn("Keys cross the network unencrypted. Unless you trust the network, put a TLS proxy in front")
    names = [*local, public_name or host] if is_private or public_name else ["*"]
    flags += [f"--server.allowedHosts={name}" for name in dict.fromkeys(names)]
    cli.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")
