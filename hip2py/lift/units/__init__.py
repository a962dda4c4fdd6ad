"""Finds what each module of IR defines, and lifts what its roots reach."""
