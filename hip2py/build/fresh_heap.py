"""Makes a program's own malloc and operator new return zeroed memory.

A native program's heap starts as zero pages, and many programs depend on that without knowing it.
Here the heap has already been used by Python, so they would pass or fail by luck.
"""

from hip2py import cache
from hip2py.frontend import clang

FLAGS = [f"-Wl,--wrap={symbol}" for symbol in ("malloc", "_Znwm", "_Znam")]

# The program may have its own operator new, so that cannot become calloc.
_SOURCE = b"""
typedef __SIZE_TYPE__ size_t;
void *calloc(size_t, size_t), *memset(void*, int, size_t), *__real__Znwm(size_t), *__real__Znam(size_t);

/* glibc maps anything larger afresh, and clearing it would commit pages that may never be used. */
static void* cleared(void* block, size_t size) { return size <= 32 << 20 ? memset(block, 0, size) : block; }

void* __wrap_malloc(size_t size) { return calloc(1, size); }
void* __wrap__Znwm(size_t size) { return cleared(__real__Znwm(size), size); }
void* __wrap__Znam(size_t size) { return cleared(__real__Znam(size), size); }
"""


def wrappers() -> bytes:
    return cache.fetch("objects", cache.key(_SOURCE), _compile)


def _compile() -> bytes:
    flags = "-x c -c -O2 -fPIC -fexceptions -fvisibility=hidden - -o -".split()
    return clang.run([*clang.driver(), *flags], "cannot build the allocator's wrappers", _SOURCE).stdout
