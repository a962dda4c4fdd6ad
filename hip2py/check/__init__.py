"""Finds bugs in running programs, and reports them by source line."""
