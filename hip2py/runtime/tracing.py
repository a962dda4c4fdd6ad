"""Tells subscribers about every call, kernel and transfer, once it has ended."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple


class Record(NamedTuple):
    category: str  # "call", or a stream's work: "kernel", "copy", "fill", "host", "allocate" or "free"
    name: str
    start_ns: int
    end_ns: int
    arguments: dict[str, object]
    result: object  # of a call
    thread: int
    stream: tuple[int, int] | None  # the device and its stream, 0 for the null stream; None for a call


Subscriber = Callable[[Record], None]
subscribers: list[Subscriber] = []


def subscribe(subscriber: Subscriber) -> None:
    """The subscriber runs in whichever thread did the work."""
    subscribers.append(subscriber)


def unsubscribe(subscriber: Subscriber) -> None:
    subscribers.remove(subscriber)


def publish(
    category: str,
    name: str,
    start_ns: int,
    arguments: dict[str, object],
    result: object = None,
    stream: tuple[int, int] | None = None,
) -> None:
    end_ns = time.perf_counter_ns()
    record = Record(category, name, start_ns, end_ns, arguments, result, threading.get_native_id(), stream)
    for subscriber in list(subscribers):
        subscriber(record)
