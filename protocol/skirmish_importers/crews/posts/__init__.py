"""Parsing of typed text, as in a forum post or a chat: its lines, terms and figures."""
