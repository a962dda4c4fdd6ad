"""Turns a graph of statements into the nested ones that the source had."""
