import subprocess
import sys

import rdflib
from playwright.sync_api import sync_playwright
from rdflib.namespace import DC

from examples.news.newspapers import COURIER, TRIBUNE, courier_pages, serve, tribune_pages
from stocktake.browser.chromium import launch_options
from stocktake.cli import main
from tests.semantic.world import NEWS

SPORT = sorted((story for story in COURIER + TRIBUNE if story.category == "Sport"), key=lambda story: -story.comments)


def stories(file):
    graph = rdflib.Graph().parse(file)
    return {post: set(graph.predicate_objects(post)) for post in graph.subjects(DC.title)}


def test_focused_scraping_gives_the_same_stories_and_fetches_no_others(tmp_path):
    with serve(courier_pages()) as courier, serve(tribune_pages()) as tribune:
        command = ["scrape", f"{courier.url}/courier/", f"{tribune.url}/tribune/"]
        command += ["--scraper", str(NEWS / "courier.yarf"), "--scraper", str(NEWS / "tribune.ttl")]
        goal = ["--type", "sioc:Post", "--where", "dc:subject=Sport"]
        assert main([*command, *goal, "--out", str(tmp_path / "focused.rdf")]) == 0
        fetched = [server.url + path for server in (courier, tribune) for path in server.requests]
        assert main([*command, "--out", str(tmp_path / "full.nt")]) == 0
    full, focused = stories(tmp_path / "full.nt"), stories(tmp_path / "focused.rdf")
    assert len(full) == len(COURIER + TRIBUNE)
    assert focused == {post: facts for post, facts in full.items() if (DC.subject, rdflib.Literal("Sport")) in facts}
    assert sorted(url for url in fetched if rdflib.URIRef(url) in full) == sorted(map(str, focused))
    told = {
        frozenset(value.toPython() for name, value in facts if name != rdflib.RDF.type) for facts in focused.values()
    }
    assert told == {frozenset(story) for story in SPORT}


def test_the_example_draws_a_map_that_works_offline(tmp_path):
    subprocess.run([sys.executable, NEWS / "run.py", tmp_path], check=True, capture_output=True)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(**launch_options()).new_context(offline=True).new_page()
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "map.html").as_uri())
        assert tab.locator("ol b").all_inner_texts() == [story.title for story in SPORT]
        boxes = dict(
            zip((s.place for s in SPORT), (c.bounding_box() for c in tab.locator("circle").all()), strict=True)
        )
        assert boxes["Winnipeg"]["x"] < boxes["Madrid"]["x"] < boxes["Mumbai"]["x"] < boxes["Tokyo"]["x"]
        assert boxes["Madrid"]["y"] < boxes["Nairobi"]["y"] < boxes["Melbourne"]["y"]
        assert boxes["Buenos Aires"]["width"] > boxes["Madrid"]["width"] > boxes["Winnipeg"]["width"]
        on_land = """marker => { const at = marker.transform.baseVal[0].matrix;
            return document.querySelector('.land').isPointInFill(new DOMPoint(at.e, at.f)) }"""
        assert [tab.locator(f"a:has-text('{place}')").evaluate(on_land) for place in ("Madrid", "Nairobi")] == [
            True
        ] * 2
        tab.locator("svg a:has-text('Madrid') .rank").click()
        assert "Keeper scores" in tab.locator("li:target").inner_text()
    assert requests == [(tmp_path / "map.html").as_uri()]
