"""Events as one plain-text message, sent through Apprise."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Sequence

import apprise
from apprise.plugins.custom_json import NotifyJSON
from apprise.plugins.email import NotifyEmail
from yarl import URL

from stocktake.catalog.fired_alerts import Event
from stocktake.errors import InputError, StocktakeError

_LINES_AN_ALERT = 50
_PAUSES = (0, 1, 4)  # Seconds before each try.
_MENTION = re.compile(r"(?<!\w)@(?=[\w&!])")  # Chat services ring everyone at "@here", even in plain text.


def digest(events: Sequence[Event]) -> tuple[str, str]:
    """Return the title and the body. The title holds no text from a shop."""
    messages = defaultdict(list)
    for event in events:
        messages[event.alert].append(event.message)
    parts = []
    for alert, lines in messages.items():
        shown = [f"- {line}" for line in lines[:_LINES_AN_ALERT]]
        rest = [f"and {len(lines) - len(shown):,} more, in the view `alerts`"] * (len(lines) > len(shown))
        parts.append("\n".join([f"{alert} ({len(lines):,})", *shown, *rest]))
    count = "1 alert" if len(events) == 1 else f"{len(events):,} alerts"
    return f"Stocktake: {count} on {max(event.day for event in events)}", "\n\n".join(parts)


def sender(address: str) -> apprise.Apprise:
    """Raises InputError, without the address, which may hold a secret."""
    service = apprise.Apprise()
    is_web = address.lower().startswith(("http://", "https://"))
    # Apprise knows the webhooks of Slack and its like by their hosts. Any other one gets JSON.
    if not (service.add(address) or (is_web and service.add(_json_webhook(address)))):
        raise InputError("it is neither a web address nor a URL that Apprise knows, such as mailto://…")
    return service


def send(address: str, events: Sequence[Event]) -> None:
    """Raises StocktakeError if every try fails."""
    service, (title, body) = sender(address), digest(events)
    if not isinstance(service[0], (NotifyEmail, NotifyJSON)):
        body = _MENTION.sub("@\u200b", body)
    for pause in _PAUSES:
        time.sleep(pause)
        if service.notify(body, title, body_format=apprise.NotifyFormat.TEXT):
            return
    raise StocktakeError(f"it was refused or got no answer, {len(_PAUSES)} times")


def _json_webhook(address: str) -> str:
    try:
        url = URL(address)
    except ValueError:
        return ""
    # Apprise takes a query's keys for its own options, unless they start with a minus.
    url = url.with_query([(f"-{key}", value) for key, value in url.query.items()])
    return "json" + str(url).removeprefix("http")
