from dataclasses import dataclass
from functools import cached_property

import pytest

from benchmarks.real_sites import DATA, RealSite
from stocktake.extract.product import Extractor
from stocktake.induce.site import induce_rules
from stocktake.record import Record
from stocktake.rules.model import RuleSet

HARDER = DATA.parent / "harder/sites"


@dataclass
class Induced:
    site: RealSite
    rules: RuleSet

    @cached_property
    def records(self) -> list[Record]:
        """In the order of `site.gold`."""
        extractor = Extractor(self.rules)
        return [extractor.extract(page) for page in self.site.pages]


@pytest.fixture(
    scope="session",
    params=[
        pytest.param(site, id=site.name, marks=[pytest.mark.shared, pytest.mark.xdist_group(f"site-{site.name}")])
        for site in sorted(gold.parent for data in (DATA, HARDER) for gold in data.glob("*/gold.jsonl"))
    ],
)
def induced(request, renderer):
    """Each real site in turn, with the rules induced from its pages and knowledge base. A site stays on one worker."""
    site = RealSite(request.param)
    return Induced(site, induce_rules(site.pages, site.knowledge, renderer=renderer))
