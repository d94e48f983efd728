"""Every version of a site's rules, and which one is current."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, field
from datetime import date
from itertools import pairwise

from stocktake.catalog.manifest import read_days
from stocktake.errors import InputError
from stocktake.pipeline.overrides import with_overrides
from stocktake.rules.file import dump_rules, load_rules, rules_version
from stocktake.rules.model import RuleSet
from stocktake.sites.model import Site
from stocktake.storage import Store


@dataclass
class Version:
    version: str
    day: str  # Whose pages it was learnt from.
    reason: str
    replaces: str | None = None


@dataclass
class Ledger:
    versions: list[Version] = field(default_factory=list)
    current: str | None = None
    current_day: str = ""  # The newest day that was published with the current rules.
    pinned: bool = False
    by_day: dict[str, str] = field(default_factory=dict)  # The version with which each day was published.
    rejected: list[str] = field(default_factory=list)  # Rolled back by a person, so never chosen again.

    def replaced_by(self, version: str | None) -> str | None:
        return next((known.replaces for known in self.versions if known.version == version), None)


def site_lock(store: Store, name: str) -> AbstractContextManager[None]:
    """Guards a site's rules and published days."""
    return store.lock(f"site-{name}")


class Rulebook:
    def __init__(self, store: Store, site_name: str) -> None:
        self._store = store
        self._site = site_name
        self._folder = f"sites/{site_name}/rules"

    def ledger(self) -> Ledger:
        stored = self._store.read_json(f"{self._folder}/ledger.json") or {}
        return Ledger(**{**stored, "versions": [Version(**version) for version in stored.get("versions", [])]})

    def load(self, version: str) -> RuleSet:
        key = f"{self._folder}/{version}.json"
        try:
            return load_rules(self._store.read(key), f"{self._store.location}/{key}")
        except FileNotFoundError:
            raise InputError(f"{self._site} has no rules of version {version}") from None

    def add(self, rules: RuleSet, day: date, reason: str, replaces: str | None = None) -> str:
        """Keep a version, without making it current."""
        version = rules_version(rules)
        with site_lock(self._store, self._site), self._changing() as ledger:
            self._store.write(f"{self._folder}/{version}.json", dump_rules(rules).encode())
            if all(known.version != version for known in ledger.versions):
                ledger.versions.append(Version(version, day.isoformat(), reason, replaces))
        return version

    def published_with(self, version: str, day: date, may_become_current: bool) -> None:
        """The caller holds the site's lock."""
        with self._changing() as ledger:
            ledger.by_day[day.isoformat()] = version
            is_free = not ledger.pinned and version not in ledger.rejected
            if may_become_current and is_free and day.isoformat() >= ledger.current_day:
                ledger.current, ledger.current_day = version, day.isoformat()

    def version_of_day(self, day: date) -> str | None:
        by_day = self.ledger().by_day
        earlier = [published for published in by_day if published <= day.isoformat()]
        return by_day[max(earlier)] if earlier else by_day[min(by_day)] if by_day else None

    def resolve(self, prefix: str) -> str:
        """The version that starts so."""
        found = [known.version for known in self.ledger().versions if known.version.startswith(prefix)]
        if len(found) != 1:
            raise InputError(f"{len(found) or 'no'} versions of {self._site}'s rules start with {prefix!r}")
        return found[0]

    def pin(self, version: str | None) -> None:
        """Make a version current and keep it so, with no repair. None lifts the pin."""
        with site_lock(self._store, self._site), self._changing() as ledger:
            ledger.pinned = version is not None
            if version:
                self._make_current(ledger, version)

    def roll_back(self, version: str | None = None) -> str:
        """Go back to a version, by default the one that the current one replaced."""
        with site_lock(self._store, self._site), self._changing() as ledger:
            target = version or ledger.replaced_by(ledger.current)
            if not target or target == ledger.current:
                raise InputError(f"{self._site} has no earlier rules to go back to")
            ledger.rejected += filter(None, [ledger.current])
            self._make_current(ledger, target)
        return target

    def rebuild_ledger(self) -> None:
        """Write the ledger anew, from the rule files and the published days."""
        with site_lock(self._store, self._site):
            names = [name.removesuffix(".json") for name in self._store.children(self._folder) if name != "ledger.json"]
            names.sort(key=lambda name: self._store.modified(f"{self._folder}/{name}.json"))
            days = read_days(self._store, self._site)
            ledger = Ledger(by_day={str(day.day): day.rules_version for day in days if day.rules_version})
            for earlier, name in pairwise([None, *names]):
                first = min((day for day, version in ledger.by_day.items() if version == name), default="")
                ledger.versions.append(Version(str(name), first, "found when the ledger was rebuilt", earlier))
            if ledger.by_day:
                ledger.current_day, ledger.current = max(ledger.by_day.items())
            self._store.write_json(f"{self._folder}/ledger.json", asdict(ledger))

    def _make_current(self, ledger: Ledger, version: str) -> None:
        self.load(version)
        ledger.current = version
        ledger.rejected = [rejected for rejected in ledger.rejected if rejected != version]

    @contextmanager
    def _changing(self) -> Iterator[Ledger]:
        ledger = self.ledger()
        yield ledger
        self._store.write_json(f"{self._folder}/ledger.json", asdict(ledger))


def current_rules(store: Store, site: Site) -> RuleSet | None:
    """What the site's pages are read with now, its overrides included."""
    rulebook = Rulebook(store, site.name)
    version = rulebook.ledger().current
    return with_overrides(rulebook.load(version), site) if version else None
