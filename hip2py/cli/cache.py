"""`hip2py cache`"""

import click

from hip2py import cache as store
from hip2py.errors import Hip2pyError


def summary() -> str:
    sizes = [status.st_size for _, status in store.entries()]
    return f"{store.directory()}: {len(sizes)} entries, {sum(sizes) / 2**20:.1f} of {store.limit() >> 20} MiB"


@click.command()
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
def cache(action: str) -> None:
    """Show or clear the cache of compiled code.

    HIP2PY_CACHE moves it, and HIP2PY_CACHE_MB sets its size. When it is full, the entries that were
    used longest ago make room.
    """
    if action == "clear":
        store.trim(-1)
        if any(store.entries()):
            raise Hip2pyError(f"cannot clear {store.directory()}; check its permissions")
    click.echo(summary())
