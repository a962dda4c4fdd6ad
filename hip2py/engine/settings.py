"""What the command line or the environment chose for this process."""

import os
from collections.abc import Callable
from typing import Any

from hip2py.errors import Hip2pyError


class Settings:
    def __init__(self) -> None:
        self.warp_size = 64
        self.check = False
        # Off only to measure what the checks cost.
        self.bounds = not os.environ.get("HIP2PY_NO_BOUNDS")
        # Picks the kernels to compile for the debugger.
        self.debugs: Callable[[Any], bool] = lambda kernel: False
        self._workers: int | None = None

    @property
    def workers(self) -> int:
        if self._workers is None:
            text = os.environ.get("HIP2PY_WORKERS") or str(len(os.sched_getaffinity(0)))
            if not text.isdecimal() or not int(text):
                raise Hip2pyError(f"HIP2PY_WORKERS is {text!r}; set it to a number of threads, 1 or more")
            self._workers = int(text)
        return self._workers

    @workers.setter
    def workers(self, count: int) -> None:
        self._workers = count


settings = Settings()


def chosen_device(given: str | None = None) -> str:
    device = given or os.environ.get("HIP2PY_DEVICE") or "cpu"
    if device not in ("cpu", "cuda"):
        raise Hip2pyError(
            f"{'the device' if given else 'HIP2PY_DEVICE'} is {device!r}; it can be cpu or cuda"
        )
    return device
