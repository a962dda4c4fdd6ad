"""Threads for work that may wait. Starting one costs more than a small kernel, so they are used again."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable
from queue import SimpleQueue

Job = Callable[[], None]

# The inboxes of the threads that have nothing to do, by process: a forked child has none of the threads.
_idle: dict[int, list[SimpleQueue[Job]]] = defaultdict(list)


def start(job: Job) -> None:
    """It never queues behind another job, which might be waiting for it."""
    try:
        inbox = _idle[os.getpid()].pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(job)


def _serve(inbox: SimpleQueue[Job]) -> None:
    while True:
        inbox.get()()
        _idle[os.getpid()].append(inbox)
