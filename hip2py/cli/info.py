"""`hip2py info`"""

import click

from hip2py import __version__
from hip2py.cli.cache import summary


@click.command()
@click.option(
    "--warp-size", type=click.Choice([32, 64]), default=64, help="Describe the device of this size."
)
def info(warp_size: int) -> None:
    """Show the emulated device, the CPU and the cache."""
    from hip2py.engine.settings import settings
    from hip2py.lower.target import host_target
    from hip2py.runtime import devices, properties
    from hip2py.runtime.interface import text_of
    from hip2py.target import architecture_for

    devices.configure(1, architecture_for(warp_size))
    device = properties.properties(devices.devices[0])
    rows = {
        "hip2py": f"{__version__}, following HIP 7",
        "device": text_of(device.name),
        "warp size": device.warpSize,
        "multiprocessors": device.multiProcessorCount,
        "block": f"up to {device.maxThreadsPerBlock} threads, {device.sharedMemPerBlock >> 10} KiB shared",
        "memory": f"{device.totalGlobalMem >> 20} MiB",
        "vector width": f"{host_target().vector_bits} bits",
        "workers": settings.workers,
        "cache": summary(),
    }
    for name, value in rows.items():
        click.echo(f"{click.style(f'{name:<16}', bold=True)} {value}")
