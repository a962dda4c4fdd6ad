"""Memory pools. They keep HIP's accounts; the memory itself goes straight back to the system."""

from functools import cache

from hip2py.runtime.devices import Device
from hip2py.runtime.interface import hip
from hip2py.runtime.status import Handles


class Pool:
    def __init__(self, device: Device, limit: int = 0) -> None:
        self.device = device
        self.limit = limit
        self.handle = pools.add(self)
        self.access: dict[int, int] = {device.index: hip.hipMemAccessFlagsProtReadWrite}
        self.attributes = dict.fromkeys(range(hip.hipMemPoolAttrUsedMemHigh, 0, -1), 0)
        self.attributes |= dict.fromkeys(range(1, hip.hipMemPoolAttrReleaseThreshold), 1)

    @property
    def used(self) -> int:
        return self.attributes[hip.hipMemPoolAttrUsedMemCurrent]

    def account(self, change: int) -> None:
        values = self.attributes
        used = values[hip.hipMemPoolAttrUsedMemCurrent] = self.used + change
        reserved = values[hip.hipMemPoolAttrReservedMemCurrent]
        if reserved < used or reserved > values[hip.hipMemPoolAttrReleaseThreshold]:
            reserved = values[hip.hipMemPoolAttrReservedMemCurrent] = used
        for peak, value in (
            (hip.hipMemPoolAttrUsedMemHigh, used),
            (hip.hipMemPoolAttrReservedMemHigh, reserved),
        ):
            values[peak] = max(values[peak], value)

    def trim(self, keep: int) -> None:
        reserved = self.attributes[hip.hipMemPoolAttrReservedMemCurrent]
        self.attributes[hip.hipMemPoolAttrReservedMemCurrent] = max(self.used, min(reserved, keep))


pools = Handles[Pool]()


@cache
def default_pool(device: Device) -> Pool:
    return Pool(device)


@cache
def graph_pool(device: Device) -> Pool:
    """Accounts for what graphs allocate."""
    return Pool(device)
