"""Runs on disk: the journal, the folder and the workspace."""
