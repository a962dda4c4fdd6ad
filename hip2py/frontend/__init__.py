"""Runs clang on HIP sources and reads what it writes."""
