"""Links and tokens. The token is in the URL fragment, which browsers do not send to proxies."""

import re
from unicodedata import category
from urllib.parse import unquote, urljoin, urlsplit

from msgspec import Struct

from skirmish_rules.refusal import RefusalError

HOST = "host"
SPECTATOR = "spectator"
SOCKET_PATH = "ws"

_TOKEN_PATTERN = re.compile(
    r"(?:(?P<match>[\w-]+)\.)?(?P<role>[a-z]+)\.(?P<signature>[\w-]+?)(?:-rev\d+-epoch\d+)?",
    re.ASCII,
)
"""A link to a moment appends its step's rev and epoch, which are not part of the credential."""
_BASE_URL_PATTERN = re.compile(r"https?://\S*", re.IGNORECASE)
_FRAGMENT_TOKEN_PATTERN = re.compile(r"[\w-]+(?:\.[\w-]+){0,2}", re.ASCII)
"""Matches up to any suffix: the "@SEQ" of a past step, punctuation or a tracking parameter."""


class Token(Struct, frozen=True):
    """The credential of one role. Its `repr` omits `signature`."""

    match_id: str | None
    """None for the host's token."""
    role: str
    signature: str

    def __str__(self) -> str:
        return ".".join(filter(None, (self.match_id, self.role, self.signature)))

    def __repr__(self) -> str:
        return f"Token({self.match_id!r}, {self.role!r}, ...)"

    @classmethod
    def from_string(cls, text: str) -> Token:
        token_match = _TOKEN_PATTERN.fullmatch(text)
        if token_match is None or not (token_match["match"] or token_match["role"] == HOST):
            raise RefusalError(
                "bad_token",
                "This link is incomplete. Copy all of it, past the #. "
                "A browser's address bar does not hold the full link.",
            )
        return cls(token_match["match"], token_match["role"], token_match["signature"])


class Link(Struct, frozen=True):
    """A server's base URL and a token."""

    base_url: str
    token: Token

    def __str__(self) -> str:
        return f"{self.base_url}#{self.token}"

    @property
    def websocket_url(self) -> str:
        return "ws" + urljoin(self.base_url, SOCKET_PATH).removeprefix("http")

    def format_with_token(self, token: str) -> str:
        return f"{self.base_url}#{token}"

    @classmethod
    def from_string(cls, text: str) -> Link:
        """Parse the link in `text`, ignoring whatever a messenger has added to it."""
        prefix, _, fragment = text.partition("#")
        try:
            url_parts = urlsplit(_find_substring(_BASE_URL_PATTERN, prefix))
            is_valid = url_parts.hostname and url_parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise RefusalError("bad_link", "That is not a Skirmish link. They start with http.")
        token_text = _find_substring(_FRAGMENT_TOKEN_PATTERN, unquote(fragment))
        return cls(url_parts.geturl(), Token.from_string(token_text))


def _find_substring(pattern: re.Pattern[str], text: str) -> str:
    """Return the first match or "", ignoring format characters such as a zero-width space."""
    visible_text = "".join(character for character in text if category(character) != "Cf")
    return pattern_match[0] if (pattern_match := pattern.search(visible_text)) else ""
