"""From sources to a loadable program: compiling, caching and linking."""
