"""The game rules, as pure functions with no I/O, clock or source of randomness.

`decide_command` converts a command into events, and `apply_event` applies an event to a state.
"""

RULES_VERSION = 4
"""Stored with every step. Increment it when `decide_command` changes its result for any input."""
