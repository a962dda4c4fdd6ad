"""The commands. Each is thin, and imports only what it needs."""
