import json

import pytest
import rdflib
from rdflib.compare import isomorphic

from examples.news.newspapers import serve
from stocktake.errors import InputError
from stocktake.html.page import Page
from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.read import read_graph
from stocktake.semantic.rdf.terms import PREFIXES
from stocktake.semantic.rdf.write import write_graph
from stocktake.semantic.running.reader import PageReader
from stocktake.semantic.scrapers.files import read_scrapers
from stocktake.semantic.scrapers.store import Library
from tests.semantic.world import NEWS

HEAD = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
ANY_PAGE = '[] a sc:Fragment ; sc:selector [ a sc:UriPatternSelector ; rdf:value "*" ] ; '
YARF = (NEWS / "courier.yarf").read_text().replace(".kicker", ".rúbrica")


def load(tmp_path, content, name="s.ttl"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_scrapers(tmp_path / name)


def scraped(scrapers, html, url="http://news.example/"):
    reading = PageReader(Library(), None, scrapers).read(Page.from_html(html, url), lambda url: None)
    return rdflib.Graph().parse(data=write_graph(reading.graph, formats.N_TRIPLES), format="nt")


def assert_graph(found, turtle):
    assert isomorphic(found, rdflib.Graph().parse(data=HEAD + turtle)), found.serialize()


@pytest.mark.parametrize(
    "saved",
    [
        YARF.replace("\n", "\r\n").encode("utf-8-sig"),
        YARF.replace("\n", "\r").encode("cp1252"),
        YARF.encode("utf-16"),
        YARF.replace("  ", "\t").replace("\n", "  \n\n").encode(),
        YARF.replace("sc:Fragment", 'sc:Fragment  # a "root"').encode(),
    ],
    ids=["windows", "legacy", "utf-16", "tabs", "comments"],
)
def test_yarf_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert load(tmp_path, saved, "s.txt") == load(tmp_path, YARF, "s.yarf")


def test_yarf_that_we_write_reads_back():
    graph = read_graph(f'{HEAD} <http://a.example/#x> dc:title "a: \\"b\\" # c\\n", "\\\\d" ; dc:relation [ dc:title "é" ], _:r, <urn:x:y> . _:r dc:relation _:r .'.encode())  # fmt: skip  # noqa: E501
    back = read_graph(write_graph(graph, formats.YARF))
    assert_graph(
        rdflib.Graph().parse(data=write_graph(back, formats.TURTLE)), write_graph(graph, formats.TURTLE).decode()
    )


def test_every_property_of_a_mapping(tmp_path):
    scrapers = load(
        tmp_path,
        f"""{HEAD}{ANY_PAGE} sc:type sc:Index, rdf:Resource ; sc:identifier [ a sc:BaseUriSelector ] ; sc:subfragment [
            sc:selector [ a sc:CssSelector ; rdf:value "li", "dd" ] ;
            sc:type sioc:Post, foaf:Document ; sc:relation dc:relation, sioc:container_of ;
            sc:sameas <urn:x:same> ; sc:superclass <urn:x:super> ;
            sc:identifier [ a sc:RootSelector ; sc:attribute "data-url" ] ;
            sc:subfragment [
                sc:selector [ a sc:CssSelector ; rdf:value "b" ] ; sc:min_cardinality "1" ; sc:max_cardinality 1 ;
                sc:mapping [ sc:type xsd:integer ; sc:relation sioc:num_replies ] ] ] .""",
    )
    html = """<li data-url="a b>|%"><b>3</b></li><li><b>4</b></li><li data-url="none"></li>
        <li data-url="two"><b>1</b><b>2</b></li><dd data-url="/d"><b>many</b></dd>"""
    same = "a sioc:Post, foaf:Document ; owl:sameAs <urn:x:same> ; rdfs:subClassOf <urn:x:super>"
    assert_graph(
        scraped(scrapers, html),
        f"""@base <http://news.example/> . <> dc:relation <a%20b%3E%7C%25>, <d> ;
        sioc:container_of <a%20b%3E%7C%25>, <d> .
        <a%20b%3E%7C%25> {same} ; sioc:num_replies 3 . <d> {same} ; sioc:num_replies "many" .""",
    )


def test_a_fragment_may_contain_itself(tmp_path):
    scrapers = load(
        tmp_path,
        f"""{HEAD}{ANY_PAGE} sc:subfragment <#reply> . <#reply> sc:relation sioc:has_reply ; sc:subfragment <#reply> ;
        sc:selector [ a sc:XPathSelector ; rdf:value "div | body/div" ] ; sc:identifier [ a sc:RootSelector ; sc:attribute "id" ] .""",  # noqa: E501
    )
    assert_graph(
        scraped(scrapers, "<div id=a><div id=b><div id=c>"),
        "@base <http://news.example/> . [] sioc:has_reply <a> . <a> sioc:has_reply <b> . <b> sioc:has_reply <c> .",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (HEAD, "holds no scraper"),
        ("<a> <b>", "not valid Turtle.*line"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not valid Turtle"),
        ("{", "not valid JSON-LD"),
        ("<?xml version='1.0'?><a>", "not valid RDF/XML"),
        ("_:a:\n  nope:x: *\n", "line 2: 'nope:x' has no known prefix"),
        ("_:a:\n  rdf:value: two words\n", "line 2: .*double quotes"),
        ('_:a:\n  rdf:value: "x"\n    dc:title: "y"\n', "line 3: it is indented under"),
        (HEAD + ANY_PAGE + "sc:subfragmnet [] .", "takes no sc:subfragmnet; is sc:subfragment meant"),
        (HEAD + ANY_PAGE + "sc:subfragment <#typo> .", "#typo> is used as a fragment, but the file says nothing"),
        (HEAD + ANY_PAGE + "sc:identifier [ a sc:CSSSelector ] .", "class sc:CSSSelector; the classes are sc:Css"),
        (HEAD + ANY_PAGE + 'sc:identifier [ a sc:XPathSelector ; rdf:value "//[" ] .', r"invalid .*xpath.*//\["),
        (HEAD + ANY_PAGE + 'sc:type "sioc:Post" .', "write it as an IRI"),
        (HEAD + ANY_PAGE + 'sc:min_cardinality "one" .', "not a whole number"),
        (HEAD + ANY_PAGE + "sc:identifier _:s . _:s a sc:RootSelector ; sc:selector _:s .", "contain themselves"),
        (HEAD + "[] sc:extracts [ a sc:Fragment ] ; st:formatVersion 2 .", "upgrade"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"s.ttl: .*{message}"):
        load(tmp_path, content)


def rdf_xml(entities, value):
    return f"""<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE rdf:RDF {entities}>
    <rdf:RDF xmlns:rdf="{PREFIXES["rdf"]}" xmlns:sc="{PREFIXES["sc"]}"><sc:Fragment><sc:selector><sc:UriSelector>
    <rdf:value>{value}</rdf:value></sc:UriSelector></sc:selector></sc:Fragment></rdf:RDF>""".encode("latin-1")


def test_a_file_cannot_reach_another_file_or_url(tmp_path):
    (other := tmp_path / "other.txt").write_text('<!ENTITY e "leaked">')
    with serve({"/context": '{"@context": {}}'}) as server:
        for target in (f"{server.url}/context", other.as_uri()):
            for context in (target, [{}, target], {"@import": target}, {"x": {"@id": "urn:x", "@context": target}}):
                with pytest.raises(InputError, match="never fetched"):
                    load(tmp_path, json.dumps({"@context": context, "@id": "urn:x"}))
            for entity in (f'[<!ENTITY e SYSTEM "{target}">]', f'[<!ENTITY % p SYSTEM "{target}"> %p;]'):
                with pytest.raises(InputError, match="never read"):
                    load(tmp_path, rdf_xml(entity, "&e;"))
            with pytest.raises(InputError, match="not defined"):
                load(tmp_path, rdf_xml(f'SYSTEM "{target}"', "&e;"))
    assert server.requests == []


def test_a_files_own_entities_work_but_cannot_explode(tmp_path):
    (scraper,) = load(tmp_path, rdf_xml('[<!ENTITY site "http://café.example/">]', "&site;x"))
    assert scraper.rules.rules[0].selectors[0].value == "http://café.example/x"
    doubling = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(22))
    with pytest.raises(InputError, match="not valid RDF/XML"):
        load(tmp_path, rdf_xml(f'[<!ENTITY e0 "xx">{doubling}]', "&e22;"))


@pytest.mark.shared
def test_scrappys_own_files_load_and_run(shared):
    folder = shared / "data" / "formats" / "scrappy"
    assert len(read_graph((folder / "scraping.yarf").read_bytes()).subjects()) == (
        sum(line.startswith("sc:") and line.rstrip().endswith(":") for line in (folder / "scraping.yarf").open())
    )
    scrapers = read_scrapers(folder / "elmundo.yarf")
    front = '<div class="noticia"><h3><a href="/a.html">Gol</a></h3><h4>No link</h4></div>'
    assert_graph(
        scraped(scrapers, front, "http://www.elmundo.es/"),
        '<http://www.elmundo.es/a.html> a sioc:Post ; dc:title "Gol" .',
    )
    story = """<div class="contenido_noticia_01"><p class="antetitulo">LIGA | Jornada 3</p></div>
        <div class="noticia"><h2>Gol</h2><p class="firma"><em>Ana</em><span class="localizacion">Vigo</span></div>
        <div class="metadata_noticia"><span class="fecha">1/2/2011</span></div>"""
    assert_graph(
        scraped(scrapers, story, "http://www.elmundo.es/a.html"),
        """<http://www.elmundo.es/a.html> a sioc:Post ; dc:title "Gol" ; dc:creator "Ana" ; dc:date "1/2/2011" ;
        dc:description "Jornada 3" ; loc:location [ a loc:Location ; <http://www.w3.org/1999/02/22-rdf-syntax-ns#label> "Vigo" ] .""",  # noqa: E501
    )
