"""Loads, before main starts, the calls and kernels that the program used when it last ran.

Programs time their first launch. A kernel's code depends on the shape of its block, which only a launch
tells, so the cache remembers each program's launches.
"""

import gc
import marshal
import os
from contextlib import suppress

from hip2py import cache
from hip2py.engine.settings import settings
from hip2py.errors import Hip2pyError
from hip2py.runtime import capi, ending, launch, modules
from hip2py.runtime.devices import devices
from hip2py.runtime.status import HipError


def preload(program_image: bytes) -> None:
    """Call this once the program has registered its kernels."""
    functions = list(dict.fromkeys(modules.functions.objects.values()))
    symbols = (function.symbol for function in functions)
    key = cache.key(program_image, repr((settings.check, len(devices))), *symbols)
    last_time = marshal.loads(cache.read("preloads", key) or marshal.dumps(([], [])))
    calls, launches = last_time
    for name in calls:
        capi.function(name)
    for number, device, block in launches:
        with suppress(Hip2pyError, HipError):  # If the launch comes again, it will say what is wrong.
            launch.preload(functions[number], devices[device], block)
    gc.freeze()  # Otherwise a collection, in the middle of some call, would search all that has been loaded.
    process = os.getpid()

    def remember() -> None:
        launched = [
            (number, device.index, block)
            for number, function in enumerate(functions)
            for device, block in list(function.shapes)
        ]
        this_time = capi.in_use(), launched
        # A forked child has none of its parent's threads, so its kernels must not start them early.
        if this_time != last_time and os.getpid() == process:
            cache.write("preloads", key, marshal.dumps(this_time))

    ending.last_steps.append(remember)
