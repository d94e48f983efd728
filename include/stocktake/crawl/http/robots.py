"""robots.txt, by RFC 9309."""

from __future__ import annotations

import re
import time
from urllib.parse import urljoin

from protego import Protego

from stocktake.crawl.http.reply import Reply
from stocktake.text.decode import decode

TOKEN = "Stocktake"
_READ_BYTES = 512 * 1024
_KEEP_SECONDS = 24 * 3600
_RETRY_SECONDS = 60
_AGENT_LINE = re.compile(r"^([ \t]*user[ -]?agent[ \t]*:[ \t]*)([^\s#]+)", re.IGNORECASE | re.MULTILINE)
_GROUP_LINE = re.compile(r"[ \t]*(?:user[ -]?agent|allow|dis\w*w)\b", re.IGNORECASE)
_ALLOWED_INDEX = re.compile(r"[ \t]*allow\b[^#]*/index\.html\s*(?:#|$)", re.IGNORECASE)


class Robots:
    """One origin's rules. A file that is missing allows everything; one that cannot be reached allows nothing."""

    def __init__(self, reply: Reply) -> None:
        status = reply.status or 0
        answered = reply.outcome == "ok" or (300 <= status < 500 and status != 429)
        self.unreachable = None if answered else reply
        self._expires = time.monotonic() + (_KEEP_SECONDS if answered else _RETRY_SECONDS)
        text = _text(reply.body) if reply.outcome == "ok" else ""
        # Protego lets any other record, such as Crawl-delay, end a group's user agents. The RFC does not.
        lines = list(filter(_GROUP_LINE.match, text.split("\n")))
        self._rules = Protego.parse("\n".join(lines))
        # It also takes `Allow: /a/index.html` to allow `/a/`.
        self._folder_rules = Protego.parse(
            "\n".join("allow:" if _ALLOWED_INDEX.match(line) else line for line in lines)
        )
        records = Protego.parse(text)
        self._empty = not lines
        self.delay = float(records.crawl_delay(TOKEN) or 0)
        self.sitemaps = list(dict.fromkeys(filter(None, (_absolute(reply.url, url) for url in records.sitemaps))))

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() < self._expires

    def allows(self, url: str) -> bool:
        return self._empty or (self._folder_rules if url.endswith("/") else self._rules).can_fetch(url, TOKEN)


def _text(body: bytes) -> str:
    if len(body) > _READ_BYTES:
        body = body[:_READ_BYTES].rpartition(b"\n")[0]
    text = decode(body, "text/plain; charset=utf-8")  # As RFC 9309 prescribes.
    return _AGENT_LINE.sub(_exact_agent, text.replace("\r\n", "\n").replace("\r", "\n"))


def _exact_agent(line: re.Match[str]) -> str:
    """Protego takes a group for "stock" as ours, and misses one for "Stocktake/1.0". The RFC compares whole tokens."""
    token = re.split(r"[^A-Za-z_*-]", line[2])[0].lower()
    return line[1] + (token if token in {"*", TOKEN.lower()} else "another")


def _absolute(base: str, url: str) -> str | None:
    try:
        return urljoin(base, url)
    except ValueError:
        return None
