import json
from decimal import Decimal

import pytest
import rdflib

from examples.news.newspapers import serve
from stocktake.cli import main
from stocktake.errors import InputError
from stocktake.record import Record, Variant
from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.read import read_graph
from stocktake.semantic.rdf.terms import PREFIXES, link
from stocktake.semantic.rdf.write import write_graph
from stocktake.semantic.running.goal import Condition
from stocktake.semantic.running.schema_org import add_record
from tests.semantic.world import RDFLIB_NAMES

HEAD = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())


def links(css, kind, more=""):
    return f"""[ sc:selector [ a sc:CssSelector ; rdf:value "{css}" ] ; sc:type {kind} ; {more}
        sc:identifier [ a sc:RootSelector ; sc:attribute "href" ] ]"""


def text(css, relation, attribute=""):
    selector = f'a sc:CssSelector ; rdf:value "{css}"' if css else f'a sc:RootSelector ; sc:attribute "{attribute}"'
    return f"[ sc:selector [ {selector} ] ; sc:type rdf:Literal ; sc:relation {relation} ]"


def root(path, kind, *parts):
    return f"""[] a sc:Fragment ; sc:selector [ a sc:UriPatternSelector ; rdf:value "http://*/{path}*" ] ;
        sc:type {kind} ; sc:identifier [ a sc:BaseUriSelector ] ; sc:subfragment {", ".join(parts)} ."""


SUBJECT = f"sc:subfragment {text('', 'dc:subject', 'title')} ;"
MINTED = """[ sc:selector [ a sc:CssSelector ; rdf:value "h1" ] ; sc:relation sioc:topic ;
    sc:identifier [ a sc:NewUriSelector ; sc:prefix "/t" ] ]"""
AUTHOR = links(".by", "foaf:Person", "sc:relation dc:creator ;")
SCRAPER = HEAD + "".join([
    root("list", "sc:Index", links(".post", "sioc:Post", SUBJECT), links(".next", "sc:Page"), links(".list", "sc:Index", SUBJECT)),  # noqa: E501
    root("post", "sioc:Post", text("h1", "dc:subject"), MINTED, AUTHOR),
    root("user", "foaf:Person", text("h1", "foaf:name"), links(".knows", "foaf:Person", "sc:relation foaf:knows ;")),
])  # fmt: skip
PAGES = {
    "/list1": """<a class=post href=post1 title=Sport></a><a class=post href=post2 title=Art></a>
        <a class=post href=post3></a><a class=post href=post1#top></a>
        <a class=post href=elsewhere></a><a class=next href=list2></a>""",
    "/list2": "<a class=next href=list1></a><a class=post href=post4></a><a class=list href=list3 title=Archive></a>",
    "/list3": "<a class=post href=post5 title=Sport></a>",
    **{f"/post{n}": f"<h1>{h}</h1><a class=by href=user1></a>" for n, h in enumerate(["Sport", "Art"] * 3, 1)},
    "/user1": "<h1>Ann</h1><a class=knows href=user2></a>",
    "/user2": "<h1>Bob</h1>",
}


@pytest.fixture
def scrape(tmp_path, capsys):
    (tmp_path / "s.ttl").write_text(SCRAPER)

    def run(*options, pages=PAGES, status=0):
        with serve(pages) as site:
            command = ["scrape", f"{site.url}/list1", "--scraper", str(tmp_path / "s.ttl"), "--format", "json"]
            assert main([*command, *options]) == status
        out, run.summary = capsys.readouterr()
        run.result = json.loads(out.replace(site.url + "/", "")) if out else None
        return " ".join(sorted(path[1:] for path in site.requests if path != "/robots.txt"))

    return run


def posts(result):
    return sorted(each["@id"] for each in result["resources"] if each.get("@type") == ["sioc:Post"])


def test_depth_bounds_links_but_not_pagination(scrape):
    assert scrape("--depth", "0") == "list1 list2"
    assert scrape() == "list1 list2 list3 post1 post2 post3 post4"
    assert scrape.result["skipped"] == {"no scraper reads them": 1, "past the depth": 2}
    assert scrape("--depth", "9") == "list1 list2 list3 post1 post2 post3 post4 post5 user1 user2"
    assert "sc:" not in json.dumps(scrape.result)


def test_the_limit_on_pages_is_kept_and_reported(scrape):
    assert scrape("--max-pages", "3") == "list1 list2 post1"
    assert "Links not followed: 4 (past the limit on pages)" in scrape.summary


def test_a_type_goal_skips_pages_that_cannot_lead_to_it(scrape):
    assert scrape("--depth", "9", "--type", "sioc:Post") == "list1 list2 list3 post1 post2 post3 post4 post5"
    assert scrape("--depth", "1", "--type", "foaf:Person") == "list1 list2 list3 post1 post2 post3 post4"
    assert [each["@id"] for each in scrape.result["resources"]] == ["user1"]


def test_a_condition_skips_only_what_is_known_to_fail(scrape):
    fetched = scrape("--depth", "2", "--type", "sioc:Post", "--where", "dc:subject = sport")
    assert fetched == "list1 list2 list3 post1 post3 post4 post5"
    assert posts(scrape.result) == ["post1", "post3", "post5"]
    scrape("--where", "dc:subject=Chess")
    assert "Nothing found meets the goal" in scrape.summary


def test_a_bad_page_costs_only_itself(scrape):
    pages = {**PAGES, "/post3": "", "/robots.txt": "User-agent: *\nDisallow: /post4"}
    del pages["/post2"]
    assert scrape(pages=pages) == "list1 list2 list3 post1 post2 post3"
    failed = {page["url"]: page["outcome"] for page in scrape.result["pages"] if page["error"]}
    assert failed == {"post2": "gone", "post3": "unreadable", "post4": "disallowed"}
    scrape(pages={}, status=1)
    assert "Not read" in scrape.summary and scrape.result is None


def test_another_host_is_fetched_only_once_allowed(scrape):
    with serve(PAGES) as other:
        pages = {"/list1": f"<a class=post href={other.url}/post1></a>"}
        scrape(pages=pages)
        assert other.requests == [] and "hosts are not allowed" in scrape.summary
        scrape("--allow", other.url.removeprefix("http://"), pages=pages)
        assert "/post1" in other.requests


@pytest.mark.parametrize(
    ("written", "verdict"),
    [
        ("dc:subject=sport", True),
        ("dc:subject != 'Sport'", False),
        ("dc:subject!=Art", True),
        ("dc:subject~POR", True),
        ("sioc:num_replies>10", False),
        ("sioc:num_replies<=9.0", True),
        ("dc:subject>10", None),
        ("dc:date>=2011-01-15", True),
        ("dc:creator/foaf:name=Ann", True),
        ("<http://purl.org/dc/elements/1.1/type>=sioc:Post", True),
        ("dc:title!=x", None),
    ],
)
def test_conditions(written, verdict):
    graph = read_graph(
        f"""{HEAD} <urn:a> dc:subject "Sport", "Tennis" ; sioc:num_replies 9 ; dc:date "2011-02-01" ;
        dc:type sioc:Post ; dc:creator [ foaf:name "Ann" ] .""".encode()
    )
    assert Condition.parse(written).holds(graph, link("urn:a")) is verdict


@pytest.mark.parametrize(("written", "message"), [("Sport", "such as dc:subject=Sport"), ("x:y=1", "no known prefix")])
def test_a_bad_condition_names_the_cause(written, message):
    with pytest.raises(InputError, match=message):
        Condition.parse(written)


@pytest.mark.parametrize("syntax", formats.STANDARD, ids=lambda syntax: syntax.name)
def test_variants_and_unwritable_text_as_schema_org(syntax):
    variant = Variant({"Size": "L", "Colour": None}, sku="T-L", price=Decimal("9.50"), availability="InStock")
    add_record(graph := Graph(), Record("p", None, "product", "Tee\x00\ud800", variants=[variant]))
    rows = (rdflib.Graph().parse(data=write_graph(graph, syntax), format=RDFLIB_NAMES[syntax.name])).query(
        """SELECT ?name ?size ?price WHERE { ?group a schema:ProductGroup ; schema:name ?name ;
        schema:variesBy "Colour" ; schema:hasVariant [ schema:sku "T-L" ; schema:additionalProperty/schema:value ?size ;
            schema:offers [ schema:price ?price ; schema:availability schema:InStock ] ] }""",
        initNs=PREFIXES,
    )
    assert [tuple(term.toPython() for term in row) for row in rows] == [("Tee\ufffd\ufffd", "L", Decimal("9.50"))]
