import pytest
import rdflib

from examples.news.newspapers import serve
from stocktake.cli import main
from stocktake.errors import InputError
from stocktake.semantic.scrapers import sparql
from stocktake.semantic.scrapers.sparql import CostlyQuery, run_query
from tests.semantic.world import NEWS, add_site, curl, running_service

AS_THE_PAPER_PRINTS_IT = """SELECT ?scraper
WHERE { ?scraper rdf:type sc:Scraper
?scraper sc:extracts ?fragment
?fragment sc:mapping ?mapping
?mapping sc:type sioc:Post
}"""
NESTED = """@prefix sc: <http://lab.gsi.dit.upm.es/scraping.rdf#> .
<http://scrapers.example/#blog> sc:extracts [ sc:subfragment [ sc:type <http://rdfs.org/sioc/ns#Post> ] ] ."""


@pytest.fixture(scope="module")
def other():
    with serve({"/data": "<urn:a> <urn:b> <urn:c> ."}) as server:
        yield server


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory, other):
    home = tmp_path_factory.mktemp("home")
    add_site(home, "kettles", other.url)
    add_site(home, "new", other.url + "/new", rules=None)
    (home / "blog.ttl").write_text(NESTED)
    for file in (NEWS / "courier.yarf", NEWS / "tribune.ttl", home / "blog.ttl"):
        assert main(["rdf", "import", str(file), "--home", str(home)]) == 0
    with running_service(home) as api:
        yield f"{api}/sparql"


def ask(endpoint, query, *more):
    return curl(endpoint, "--data-urlencode", f"query={query}", *more)


def column(answer):
    assert answer.status == 200, answer.text
    return sorted(value["value"] for row in answer.json["results"]["bindings"] for value in row.values())


def test_the_papers_query(endpoint):
    assert column(ask(endpoint, AS_THE_PAPER_PRINTS_IT, "-G")) == [
        "http://scrapers.example/#blog",
        "urn:stocktake:scraper:courier",
        "urn:stocktake:scraper:tribune",
    ]
    products = AS_THE_PAPER_PRINTS_IT.replace("sioc:Post", "schema:Product")
    posted = curl(endpoint, "-H", "Content-Type: application/sparql-query", "--data-binary", products)
    assert column(posted) == ["urn:stocktake:site:kettles"]


def test_each_kind_of_result(endpoint):
    names = "SELECT ?name FROM <urn:stocktake:site:kettles> { [] rdfs:label ?name }"
    assert ask(endpoint, names, "-H", "Accept: text/csv").text.split() == ["name", "kettles"]
    assert (
        "<boolean>true</boolean>"
        in ask(endpoint, "ASK { [] a sc:VisualSelector }", "-H", "Accept: application/xml").text
    )
    built = ask(endpoint, "CONSTRUCT WHERE { ?s a sc:Scraper }", "-H", "Accept: application/rdf+xml")
    assert len(rdflib.Graph().parse(data=built.text, format="xml")) == 4


def test_keywords_as_text_are_no_reason_to_refuse(endpoint):
    query = 'PREFIX service: <urn:load#> SELECT ?service { BIND("DROP SERVICE" AS ?service) OPTIONAL { [] service:add [] } } # LOAD'  # noqa: E501
    assert column(ask(endpoint, query)) == ["DROP SERVICE"]


def test_a_query_reads_nothing_else_and_changes_nothing(endpoint, other, tmp_path):
    (file := tmp_path / "data.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    for target in (f"{other.url}/data", file.as_uri()):
        assert ask(endpoint, f"SELECT * {{ SERVICE SILENT <{target}> {{ ?s ?p ?o }} }}").status == 403
        assert ask(endpoint, f"LOAD <{target}>").status == 403
        assert column(ask(endpoint, f"SELECT * FROM <{target}> {{ ?s ?p ?o }}")) == []
    assert column(ask(endpoint, "SELECT * { ?s ?p ?o }", "--data-urlencode", f"default-graph-uri={target}")) == []
    assert curl(endpoint, "--data-urlencode", "update=DROP ALL").status == 403
    assert curl(endpoint, "-H", "Content-Type: application/sparql-update", "-d", "DROP ALL").status == 403
    assert other.requests == []


def test_the_worker_cannot_connect_even_if_the_keyword_check_misses(other, monkeypatch):
    monkeypatch.setattr(sparql, "_check", lambda query: None)
    with pytest.raises(InputError, match="Too many open files"):
        run_query(b"", f"SELECT * {{ SERVICE <{other.url}/data> {{ ?s ?p ?o }} }}")
    assert other.requests == []


def test_bad_queries_name_the_cause(endpoint):
    assert "not valid: error at 1:" in ask(endpoint, "SELECT nothing").json["error"]
    assert curl(endpoint).status == 400
    assert ask(endpoint, "ASK {} #" + "x" * 70_000).status == 413


def test_time_and_size_are_bounded():
    dataset = "".join(f"<urn:s{n}> <urn:p> <urn:o> .\n" for n in range(100)).encode()
    with pytest.raises(CostlyQuery, match=r"stopped after 0\.5 seconds"):
        run_query(
            dataset, "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }", seconds=0.5
        )
    with pytest.raises(CostlyQuery, match="larger than 32 MiB"):
        run_query(dataset, f'SELECT * {{ ?a ?b ?c . ?d ?e ?f BIND("{"x" * 5000}" AS ?long) }}', "text/csv", seconds=60)
