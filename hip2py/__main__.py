"""`python -m hip2py` is the `hip2py` command."""

from hip2py.cli.main import main

main()
