from decimal import Decimal

import pytest

from stocktake.annotate.fields.judge import judge_fields
from stocktake.html.document import Document
from tests.annotate.fields.traps import TRAPS

ONLY_BY_LOOKS = ["thumbnails first"]
KNOWN_FAILURES = {"a subscription's discount": "Nothing says that the lower amount has a condition."}


def faults(document, expected):
    record = judge_fields(document)
    found = {name: next(iter(record.images), None) if name == "image" else getattr(record, name) for name in expected}
    wanted = {name: Decimal(value) if value and name.endswith("price") else value for name, value in expected.items()}
    return {name: (value, wanted[name]) for name, value in found.items() if value != wanted[name]}


def cases(names):
    marks = {name: pytest.mark.xfail(reason=reason) for name, reason in KNOWN_FAILURES.items()}
    return [pytest.param(name, marks=marks.get(name, ())) for name in names]


@pytest.mark.parametrize("name", cases(name for name in TRAPS if name not in ONLY_BY_LOOKS))
def test_without_a_browser(name):
    trap = TRAPS[name]
    assert faults(Document.from_html(trap.html, trap.url), trap.expected) == {}


@pytest.mark.parametrize("name", cases(sorted({*list(TRAPS)[::8], *ONLY_BY_LOOKS})))
def test_rendered(name, renderer):
    document = Document.from_html(TRAPS[name].html, TRAPS[name].url)
    renderer.render(document)
    assert faults(document, TRAPS[name].expected) == {}
