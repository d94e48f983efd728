"""The extraction step, in shards that any worker can do, in any order, any number of times."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from stocktake.archive.statements import Statement
from stocktake.errors import StocktakeError
from stocktake.extract.feed_entry import fill_from_feed
from stocktake.extract.product import PAGES_WORTH_STUDYING, Extractor
from stocktake.extract.variants.fold import fold_variant_pages
from stocktake.fingerprint import code_digest
from stocktake.pipeline.cores import core_count, in_order
from stocktake.pipeline.extraction import read_with_evidence
from stocktake.pipeline.job import Attempt, Job
from stocktake.pipeline.reuse import copy_unchanged, with_route
from stocktake.record import Record
from stocktake.rules.file import rules_version
from stocktake.rules.model import RuleSet
from stocktake.storage import Store

if TYPE_CHECKING:
    from stocktake.archive.store import ArchivedDay, Entry
    from stocktake.catalog.records import Observation

_MOST_SHARDS = 1000  # Airflow maps a task over at most 1,024.
_LOCAL_SHARD_PAGES = 2000
_PAGES_WORTH_A_PROCESS = 400


@dataclass(frozen=True)
class Extraction:
    """The records of one archive under one set of rules. Its folder is named for both, so work done is found again."""

    store: Store
    folder: str
    recipe: str  # Equal recipes give equal records for equal pages.
    pages: ArchivedDay
    rules: RuleSet
    currency: str | None
    closed: frozenset[str]  # Fields that the site file decides, and no feed may fill.

    @classmethod
    def of(cls, job: Job, attempt: Attempt) -> Extraction:
        rules = job.rules(attempt)
        closed = {rule.field for rule in rules.rules if rule.origin == "override" and rule.mode in {"set", "exclude"}}
        closed |= set() if job.site.variants.embedded else {"variants"}
        made_by = f"{rules_version(rules)} {job.site.currency} {sorted(closed)} {code_digest()}"
        recipe = hashlib.sha256(made_by.encode()).hexdigest()[:12]
        folder = (
            f"{extracted_folder(job)}/{job.day}_{recipe}_{hashlib.sha256(job.pages.digest.encode()).hexdigest()[:12]}"
        )
        return cls(job.store, folder, recipe, job.pages, rules, job.site.currency, frozenset(closed))

    def plan(self, shard_pages: int) -> int:
        """Copy the records of unchanged pages, divide the other pages, and return the number of shards (at least 1)."""
        with self.store.lock(f"plan-{self.folder}"):
            if planned := self.store.read_json(f"{self.folder}/plan.json"):
                return int(planned["shards"])
            places = self._reuse()
            size = max(shard_pages, -(-len(places) // _MOST_SHARDS))
            shards = [places[start : start + size] for start in range(0, len(places), size)] or [[]]
            for number, shard in enumerate(shards):
                self.store.write(f"{self.folder}/shard-{number}.json", json.dumps(shard).encode())
            self.store.write_json(f"{self.folder}/plan.json", {"shards": len(shards), "extracted": len(places)})
            return len(shards)

    def __call__(self, shard: int) -> int:
        """Extract one shard, unless it is done. Returns its number of pages."""
        from stocktake.catalog.records import RecordWriter

        if not self.store.exists(f"{self.folder}/shard-{shard}.json"):
            return 0  # The archive has been replaced since the plan. The check step does what is missing.
        places = json.loads(self.store.read(f"{self.folder}/shard-{shard}.json"))
        if not self.store.exists(key := _shard_key(self.folder, shard)):
            with self.store.writing(key) as path, RecordWriter(path) as writer:
                for observation in self.observations(places):
                    writer.add(observation)
        return len(places)

    def observations(self, places: list[int]) -> Iterator[Observation]:
        """Read the pages at these places, which must be in order."""
        from stocktake.catalog.records import Observation
        from stocktake.quality.evidence import Observer

        extractor, observer = Extractor(self.rules, self.currency), Observer(self.rules)
        if len(places) >= PAGES_WORTH_STUDYING:
            extractor.study(self.pages)
        for place, entry in self._entries(places):
            record, evidence = read_with_evidence(self.pages[place], extractor, observer)
            self._complete(record, place, entry, extractor)
            sighting = entry.observed_at, entry.seen, content_of(entry)
            yield Observation(entry.product_id, record, *sighting, evidence=evidence)

    def keys(self) -> list[str] | None:
        return finished_keys(self.store, self.folder)

    def _complete(self, record: Record, place: int, entry: Entry, extractor: Extractor) -> None:
        if variant_pages := self.pages.variant_pages(place):
            fold_variant_pages(record, [extractor.extract(page) for page in variant_pages])
        if entry.variants_json:
            from stocktake.pipeline.clicks import apply_clicked_variants  # It loads the crawler.

            apply_clicked_variants(record, entry.variants_json)
        if entry.feed_json and record.page_type == "product" and not record.error:
            fill_from_feed(record, Statement.from_json(json.loads(entry.feed_json)), self.closed)
        record.provenance = with_route(record.provenance, entry.refreshed_by)

    def _entries(self, places: list[int]) -> Iterator[tuple[int, Entry]]:
        if places:
            wanted = set(places)
            numbered = enumerate(self.pages.entries(places[0], places[-1] + 1), places[0])
            yield from ((place, entry) for place, entry in numbered if place in wanted)

    def _reuse(self) -> list[int]:
        """Returns the places of the pages that remain to be extracted."""
        parent = self.folder.rpartition("/")[0]
        for name in reversed(self.store.children(parent)):
            if f"_{self.recipe}_" in name and (keys := finished_keys(self.store, f"{parent}/{name}")):
                try:
                    with self.store.writing(f"{self.folder}/reused.parquet") as path:
                        earlier = [self.store.local(key) for key in keys]
                        return copy_unchanged(earlier, ((e, content_of(e)) for e in self.pages.entries()), path)
                except (OSError, ValueError, StocktakeError):
                    continue  # Only a cache, which another run may just have cleared.
        self.store.delete(f"{self.folder}/reused.parquet")
        return list(range(len(self.pages)))


def plan_shards(job: Job, number: int) -> int:
    return Extraction.of(job, job.attempt(number)).plan(job.site.airflow.shard_pages)


def extract_shard(job: Job, number: int, shard: int) -> int:
    return Extraction.of(job, job.attempt(number))(shard)


def extract_all(job: Job, attempt: Attempt) -> list[str]:
    """Do on this machine's cores whatever shards are missing, and return the keys of all the attempt's records."""
    extraction = Extraction.of(job, attempt)
    if not (keys := extraction.keys()):
        workers = max(1, min(core_count(), len(job.pages) // _PAGES_WORTH_A_PROCESS))
        turns = max(1, -(-len(job.pages) // (workers * _LOCAL_SHARD_PAGES)))  # As many for each worker.
        shards = extraction.plan(max(1, -(-len(job.pages) // (workers * turns))))
        to_do = (job.store.read_json(f"{extraction.folder}/plan.json") or {})["extracted"]
        if to_do < len(job.pages):
            job.progress.note(f"{len(job.pages) - to_do} pages are unchanged, and their records are reused.")
        job.progress.start("Extracting pages", to_do)
        for done in in_order(extraction, range(shards), workers):
            job.progress.advance(done)
        keys = extraction.keys()
    if not keys:
        raise StocktakeError(f"another run removed the records of {job.day} while they were made; run again")
    return keys


def record_files(job: Job, attempt: Attempt) -> list[Path]:
    return [job.store.local(key) for key in extract_all(job, attempt)]


def extracted_folder(job: Job) -> str:
    return f"sites/{job.site.name}/extracted"


def finished_keys(store: Store, folder: str) -> list[str] | None:
    planned = store.read_json(f"{folder}/plan.json")
    if not planned:
        return None
    present = set(store.keys(folder))
    shards = [_shard_key(folder, shard) for shard in range(planned["shards"])]
    return sorted(present & {f"{folder}/reused.parquet"}) + shards if present.issuperset(shards) else None


def content_of(entry: Entry) -> str:
    """Changes whenever the entry's record could."""
    return hashlib.sha256(f"{entry.digest} {entry.url} {entry.variants_json}".encode()).hexdigest()[:32]


def _shard_key(folder: str, shard: int) -> str:
    return f"{folder}/shard-{shard}.parquet"
