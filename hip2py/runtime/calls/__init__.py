"""The calls of the C API, one family a module, each under its C name.

A call that returns a status in C returns None here, and raises HipError to fail. Every `void*` and
every handle arrives as an int; other pointers and structs arrive as cffi data.
"""
