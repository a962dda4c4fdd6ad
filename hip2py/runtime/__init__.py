"""HIP's runtime: devices, memory, streams and launches, behind the C API of grammar/hip2py_api.h."""
