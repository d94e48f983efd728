"""What one evaluation of the alerts leaves for the next."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta

from stocktake.alerts.queries import Waiting
from stocktake.catalog.fired_alerts import Event, batch_keys, read_batch
from stocktake.catalog.manifest import published_sites, read_days
from stocktake.storage import Store

STATE_KEY = "alerts/state.json"

_LONGEST_WAIT = timedelta(7)  # An older change is no news.


@dataclass
class State:
    newest_batch: str = ""  # `active` takes account of the batches up to this one.
    active: dict[str, Event] = field(default_factory=dict)  # By key: the events that have fired and still hold.
    delivered: dict[str, str] = field(default_factory=dict)  # For a digest of each address, the last batch that it got.
    problems: list[str] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)
    last_days: dict[str, list[str]] = field(default_factory=dict)  # By site: the keys of its newest two days' records.

    @classmethod
    def load(cls, store: Store) -> State:
        """Read the state, with the batches that it has missed, so that neither a kill nor its loss repeats an event."""
        stored = store.read_json(STATE_KEY) or {}
        stored["active"] = {key: Event(**event) for key, event in stored.get("active", {}).items()}
        stored["waiting"] = [Waiting(*each) for each in stored.get("waiting", ())]
        state = cls(**stored)
        for key in batch_keys(store):
            if key > state.newest_batch:
                state.add(key, read_batch(store, key))
        return state

    def save(self, store: Store) -> None:
        store.write_json(STATE_KEY, asdict(self))

    def add(self, batch: str, events: list[Event]) -> None:
        self.newest_batch = batch
        self.active |= {event.key: event for event in events}

    def note_days(self, store: Store) -> list[str]:
        """Return the sites whose newest day is as it was, and now follows another: its changes are a backfill's."""
        backfilled = []
        for site in published_sites(store):
            now = [day.files["complete"] for day in read_days(store, site)[-2:]]
            before = self.last_days.get(site, now)
            if now[-1:] == before[-1:] and now != before:
                backfilled.append(site)
            else:
                self.last_days[site] = now
        return backfilled

    def wait_for(self, changes: Sequence[Event], backfilled: Collection[str]) -> None:
        """Keep these changes for the next nights, unless a backfill may have made them."""
        oldest = {(e.site, e.product_id): str(date.fromisoformat(e.day) - _LONGEST_WAIT) for e in changes}
        kept = (each for each in self.waiting if each[:2] in oldest and each.day > oldest[each[:2]])
        new = (Waiting(event.site, event.product_id, event.day) for event in changes if event.site not in backfilled)
        self.waiting = sorted({*new, *kept})
