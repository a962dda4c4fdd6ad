"""Reads the text of LLVM IR into a typed model. Bodies, initialisers and metadata are read on demand."""
