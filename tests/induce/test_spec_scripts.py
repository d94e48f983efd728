import pytest

from stocktake.annotate.pairs import annotate_specs
from stocktake.html.document import Document
from tests.induce.spec_shops import EMBEDDED, LAYOUTS, document, extract, learn, pairs_of, product


@pytest.mark.parametrize("kind", EMBEDDED)
def test_pairs_are_read_from_embedded_json(kind):
    pages = [document(p, EMBEDDED[kind](p)) for p in map(product, range(6))]
    found, unseen = learn(pages), product(30)
    specs = extract(found.rules, document(unseen, EMBEDDED[kind](unseen)))
    assert pairs_of(specs) == unseen.pairs
    assert {spec.section for spec in specs} == ({"Body", "Light"} if kind == "groups" else {None})
    assert not found.needs_rendering
    assert pairs_of(annotate_specs(pages)[0]) == product(0).pairs


def test_what_the_page_shows_is_preferred_to_its_json():
    rules = learn([document(p, LAYOUTS["magento"](p) + EMBEDDED["groups"](p)) for p in map(product, range(6))]).rules
    assert all(not selector.then for rule in rules for selector in rule.selectors)


def test_analytics_are_no_specification():
    script = '<script>window.track = {{"params": {{"page_type": "product", "screen": "pdp", "id": {}}}}}</script>'
    found = learn([document(product(n), script.format(n)) for n in range(6)])
    assert (found.rules, found.needs_rendering) == ([], False)


@pytest.mark.parametrize(
    "block",
    [
        '<div id="specs"></div><script>fetch("/api").then(r => fill("specs", r))</script>',
        '<table class="specs"><tr v-for="s in specs"><th>{{ s.name }}</th><td>{{ s.value }}</td></tr></table>'
        '<script src="/app.js"></script>',
    ],
)
def test_a_block_that_scripts_fill_needs_rendering(block):
    found = learn([document(product(n), block) for n in range(6)])
    assert (found.rules, found.needs_rendering) == ([], True)


def test_an_empty_shell_needs_rendering():
    shell = (
        '<html><head><title>Glow</title></head><body><div id="root"></div><script src="/a.js"></script></body></html>'
    )
    assert learn([Document.from_html(shell) for _ in range(3)]).needs_rendering
