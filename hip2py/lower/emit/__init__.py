"""Writes a procedure's IR as a Python function over `hip2py.lower.lanes`."""
