"""Under --check, works out what HIP's rules order a stream's work after, as vector clocks.

That differs from the order in which the work really ran, and the difference is where races hide.
Host threads count as one, since their own synchronisation cannot be seen.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING

from hip2py.engine.settings import settings

if TYPE_CHECKING:
    from hip2py.engine.watch import Moment
    from hip2py.runtime.streams import Stream

# For each stream, how many of its operations are known to have ended.
Clock = dict[Hashable, int]

HOST = "host"
_lock = threading.RLock()
# Kept for the host, each stream, each event, each device, and each device's blocking streams together.
_clocks: dict[Hashable, Clock] = defaultdict(dict)
_traceable = True


def follow(later: Hashable, *earlier: Hashable) -> None:
    if not settings.check:
        return
    with _lock:
        clock = _clocks[later]
        for other in earlier:
            for stream, count in _clocks[other].items():
                clock[stream] = max(clock.get(stream, 0), count)


def restart(event: Hashable, stream: Stream) -> None:
    if settings.check:
        with _lock:
            _clocks[event] = dict(_clocks[stream])


def waited_for(stream: Stream) -> list[Hashable]:
    """What the host has seen the end of, once it has waited for the stream."""
    return [stream, (stream.device, "blocking")] if stream.number == 0 else [stream]


def give_up() -> None:
    """From now on the program orders its streams through memory, so take all work as ordered."""
    global _traceable
    _traceable = False


def next_moment(stream: Stream) -> Moment | None:
    from hip2py.engine.watch import Moment

    device = stream.device
    with _lock:
        follow(stream, HOST, *waited_for(stream), *([device.null_stream] if stream.blocking else []))
        clock = _clocks[stream]
        clock[stream] = clock.get(stream, 0) + 1
        follow(device, stream)
        if stream.blocking:
            follow((device, "blocking"), stream)
        return Moment(stream, clock[stream], dict(clock)) if _traceable else None
