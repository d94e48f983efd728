"""Firing each event once, and getting it to each address once."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from stocktake.alerts.events import Evaluation
from stocktake.alerts.file import AlertsFile, load_alerts
from stocktake.alerts.queries import reads_changes
from stocktake.alerts.state import STATE_KEY, State
from stocktake.catalog.database import open_catalog, rebuild
from stocktake.catalog.fired_alerts import Event, batch_keys, read_batch, save_batch
from stocktake.errors import InputError, StocktakeError
from stocktake.sites.secrets import Secrets, from_environment, resolve
from stocktake.storage import Store


@dataclass
class Outcome:
    fired: list[Event] = field(default_factory=list)
    sent: int = 0  # Digests.
    problems: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        """Return what was done, and then each problem."""
        return [f"Alerts fired: {len(self.fired):,}. Digests sent: {self.sent}.", *self.problems]


def run_alerts(store: Store, path: Path, secrets: Secrets = from_environment) -> Outcome:
    """Fire the new events, and send each address what it has not had. Raises InputError if the file cannot be read."""
    with store.lock("alerts"):
        state = State.load(store)
        try:
            file = load_alerts(path)
        except InputError as error:
            state.problems = [f"No alert can fire: {error}"]
            state.save(store)
            raise
        rebuild(store)
        _note_addresses(state, file)
        outcome = _evaluate(store, file, state)
        if outcome.fired:
            state.save(store)  # A new address is owed this batch, even if we die now.
            state.add(save_batch(store, outcome.fired), outcome.fired)
        _deliver(store, file, state, secrets, outcome)
        state.problems = outcome.problems
        state.save(store)
        if outcome.fired:
            rebuild(store)
    return outcome


def preview_alerts(store: Store, path: Path) -> Outcome:
    """Return what would fire now. Nothing is recorded or sent."""
    file = load_alerts(path)
    rebuild(store)
    return _evaluate(store, file, State.load(store))


def last_problems(store: Store) -> list[str]:
    return (store.read_json(STATE_KEY) or {}).get("problems", [])


def _evaluate(store: Store, file: AlertsFile, state: State) -> Outcome:
    """Find the new events, and drop from the state those that have ended, so that they can fire anew."""
    outcome = Outcome()
    active: dict[str, Event] = {}
    unsettled_changes: list[Event] = []
    with open_catalog(store) as catalog:
        evaluation = Evaluation(catalog, state.waiting, state.note_days(store))
        for alert in file.alerts:
            earlier = {key: event for key, event in state.active.items() if event.alert == alert.name}
            try:
                events = evaluation.events(alert)
            except InputError as error:
                outcome.problems.append(f"The alert {alert.name} did not run: {error}")
                active |= earlier
                continue
            if unknown := evaluation.unknown_sites(alert):
                outcome.problems.append(f"The alert {alert.name} names {unknown[0]}, which has published nothing.")
            for event in (event for event in events if event.key not in earlier):
                if evaluation.is_settled(alert, event):
                    outcome.fired.append(event)
                elif alert.when and reads_changes(alert):
                    unsettled_changes.append(event)
            holding = {event.key for event in events}
            # While its values are held or in doubt, nobody knows that an event has ended.
            active |= {key: e for key, e in earlier.items() if key in holding or not evaluation.is_settled(alert, e)}
    state.active = active
    state.wait_for(unsettled_changes, evaluation.with_backfilled_changes)
    return outcome


def _note_addresses(state: State, file: AlertsFile) -> None:
    """A new address starts with the next batch, or with what an address that it replaces never got."""
    addresses = list(map(_address_key, file.send))
    replaced = [batch for address, batch in state.delivered.items() if address not in addresses]
    start = min(replaced, default=state.newest_batch)
    state.delivered = {address: state.delivered.get(address, start) for address in addresses}


def _deliver(store: Store, file: AlertsFile, state: State, secrets: Secrets, outcome: Outcome) -> None:
    batches = batch_keys(store)
    for number, address in enumerate(file.send, 1):
        owed = [key for key in batches if key > state.delivered[_address_key(address)]]
        if not owed:
            continue
        from stocktake.alerts.digest import send  # Apprise is slow to import, and most nights send nothing.

        try:
            send(resolve(address, secrets), [event for key in owed for event in read_batch(store, key)])
        except StocktakeError as error:
            outcome.problems.append(f"The digest did not reach address {number}, and goes with the next one: {error}.")
            continue
        outcome.sent += 1
        state.delivered[_address_key(address)] = owed[-1]
        state.save(store)


def _address_key(address: str) -> str:
    return hashlib.sha256(address.encode()).hexdigest()[:16]
