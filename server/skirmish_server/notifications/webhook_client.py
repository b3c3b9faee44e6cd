"""HTTP client for webhooks. The URL is a secret, so no error or log line contains it."""

import asyncio
import logging
import re
from contextlib import suppress
from functools import cache
from ssl import SSLContext
from urllib.parse import urlsplit
lazy from importlib.metadata import version

lazy import anyio
lazy import httpcore
lazy import httpx

from skirmish_rules.refusal import RefusalError

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
DISTRIBUTION_NAME = "skirmish-server"
_DISCORD_PATH_PATTERN = re.compile(r"/api(/v[0-9]+)?/webhooks/[0-9]+/")
"""Identifies Discord by path, because it has several hostnames."""


class DeliveryError(Exception):
    def __init__(self, cause: str, is_transient: bool, retry_after_seconds: float = 0) -> None:
        super().__init__(cause)
        self.is_transient = is_transient
        """Whether a retry might succeed."""
        self.retry_after_seconds = retry_after_seconds


class WebhookNotFoundError(DeliveryError):
    """The service answered 404, so the webhook must not be used again."""

    def __init__(self, hostname: str) -> None:
        cause = f"{hostname} answered 404, so the webhook was removed. Set a new one."
        super().__init__(cause, is_transient=False)


def parse_webhook_url(raw_url: str) -> str:
    url = raw_url.strip().removeprefix("<").removesuffix(">")
    with suppress(ValueError):
        url_parts = urlsplit(url)
        schemes = ("https", "http") if url_parts.hostname in LOOPBACK_HOSTS else ("https",)
        is_valid = url_parts.scheme in schemes and url_parts.hostname and url_parts.port != 0
        if is_valid and re.fullmatch("[!-~]+", url):
            return url
    raise RefusalError(
        "bad_webhook", "That is not a webhook's address. Copy all of it: it starts with https://"
    )


def get_hostname(url: str) -> str:
    """Return the hostname of `url`, the only part that is not secret."""
    return urlsplit(url).hostname or ""


def build_payload(text: str) -> dict[str, object]:
    """Return a JSON body for both Discord and Slack, which ignore each other's fields."""
    discord_fields = {"content": text, "allowed_mentions": {"parse": []}}
    return {**discord_fields, "text": text, "mrkdwn": False, "unfurl_links": False}


async def post_message(url: str, text: str, timeout_seconds: float) -> None:
    """Post `text` to `url` once. Raise `DeliveryError` unless the response status is 2xx."""
    tls_context, user_agent = await asyncio.to_thread(_initialize_http_client)

    try:
        async with (
            asyncio.timeout(timeout_seconds),
            httpx.AsyncClient(verify=tls_context, timeout=None, trust_env=False) as client,
            # Stream, so that the response body, which could be unbounded, is never read.
            client.stream(
                "POST",
                _build_request_url(url),
                headers={"User-Agent": user_agent},
                json=build_payload(text),
                follow_redirects=False,
            ) as response,
        ):
            status_code, retry_after = response.status_code, response.headers.get("Retry-After", "")
    except TimeoutError:
        raise DeliveryError(
            f"{get_hostname(url)} did not answer in time.", is_transient=True
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause = f"{get_hostname(url)} could not be reached ({type(error).__name__})."
        raise DeliveryError(cause, is_transient=isinstance(error, httpx.TransportError)) from None
    if status_code == 404:
        raise WebhookNotFoundError(get_hostname(url))
    if not 200 <= status_code < 300:
        is_transient = status_code in (408, 429) or status_code >= 500
        error_hint = "" if is_transient else " Check the address, or make a new webhook."
        retry_after_seconds = (
            float(retry_after) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after) else 0
        )
        raise DeliveryError(
            f"{get_hostname(url)} answered {status_code}.{error_hint}",
            is_transient,
            retry_after_seconds,
        )


def _build_request_url(url: str) -> httpx.URL:
    request_url = httpx.URL(url)
    # Without `wait`, Discord reports success even for a message that it does not save.
    is_discord = _DISCORD_PATH_PATTERN.match(request_url.path)
    return request_url.copy_set_param("wait", "true") if is_discord else request_url


@cache
def _initialize_http_client() -> tuple[SSLContext, str]:
    """Import httpx, and return the TLS context and user agent. This blocks, so use a thread."""
    # anyio imports its backend on first use.
    anyio.run(anyio.sleep, 0)
    # These libraries log each request's URL.
    for library in (httpx, httpcore):
        logging.getLogger(library.__name__).setLevel(logging.WARNING)
    # Discord requires `DiscordBot (URL, VERSION)`, and Slack accepts any user agent.
    user_agent = f"DiscordBot (pkg:generic/{DISTRIBUTION_NAME}, {version(DISTRIBUTION_NAME)})"
    return httpx.create_ssl_context(trust_env=False), user_agent
