"""Regression cases. Each folder holds a `page.html` and its `expected.json`; README.md says how to add one."""

import json
from functools import cache
from pathlib import Path

import pytest

from stocktake.extract.product import Extractor
from stocktake.html.page import Page
from stocktake.pipeline.extraction import read_alone, read_with_rules
from stocktake.rules.file import load_rules

URL = "https://shop.example/p/1"


def each_expected_field():
    for file in sorted(Path(__file__).parent.glob("*/expected.json")):
        expected = json.loads(file.read_text("utf-8"))
        failures = expected.pop("known_failures", {})
        url = expected.pop("url", URL)
        for field, value in expected.items():
            marks = [pytest.mark.xfail(reason=failures[field], strict=True)] if field in failures else []
            yield pytest.param(file.parent, url, field, value, id=f"{file.parent.name}-{field}", marks=marks)


@cache
def record_of(folder, url):
    page, rules = Page(folder.name, url, (folder / "page.html").read_bytes()), folder / "rules.json"
    if rules.exists():
        return read_with_rules(page, Extractor(load_rules(rules.read_bytes(), str(rules)))).to_dict()
    return read_alone(page).to_dict()


def cut_to(found, expected):
    """What was found, with only the keys that are expected."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: cut_to(found.get(key), value) for key, value in expected.items()}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(cut_to, found, expected))
    return found


@pytest.mark.parametrize(("folder", "url", "field", "value"), list(each_expected_field()))
def test_case(folder, url, field, value):
    assert cut_to(record_of(folder, url)[field], value) == value
