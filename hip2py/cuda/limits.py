"""What every card has in common."""

WARP_SIZE = 32
# A kernel gets more shared memory than this only as dynamic shared memory, and only by asking.
USUAL_SHARED_BYTES = 48 << 10
