"""The `isolation` cases: the latency of a small match beside inputs at the limits."""
