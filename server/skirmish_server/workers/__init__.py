"""Keeps CPU-bound work from delaying other matches: in worker processes, or in short slices."""
