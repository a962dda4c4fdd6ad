"""Writes definitions as Python modules."""
