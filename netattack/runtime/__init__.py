"""Caches, background jobs, threads and paths."""
