"""Turns files and trees of files into Python modules on disk, and runs them."""
