"""What IR lacks: the source's types, comments and names for numbers."""
