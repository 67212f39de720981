"""Launching the server, signing in, and what each visitor has on it."""
