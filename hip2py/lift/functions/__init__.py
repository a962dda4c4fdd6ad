"""Lifts one function's IR to statements."""
