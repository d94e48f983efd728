import pytest

from stocktake.errors import InputError, PageError
from stocktake.html.document import Document
from stocktake.html.tree import LxmlTree
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, Selector

URL = "http://news.example/a/b.html?page=2"
PAGE = """<ul><li><a href="/1" title="One">First&nbsp;link</a><li><a href="/2">Second</a><li><a> </a></ul>
<h2>Cast</h2>loose<p>Ann <b>Lee</b></p><h3>Minor</h3><p>Bob</p><h2>Crew</h2><p>Cy</p><div><p>Other</p></div>
<dl><dd>Yes</dd><dd>--</dd><dd>perhaps</dd></dl><q>7.5 stars</q><q>unrated</q><em>Rafael nadal, jr.</em>
<article><h1>Top</h1><p>See <a href="c">this</a></p><ul><li>x<ul><li><b>y</b></ul></ul></article>"""


def css(value, *then, **options):
    return Selector("scrappy_css", value, options, then)


def of(kind, value="", *then, **options):
    return Selector(kind, value, options, then)


def texts(selector, document=None):
    document = document or Document.from_html(PAGE, URL)
    return [match.text(document) for match in CompiledRule(Rule("", (selector,))).matches(document)]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        (css("html li a", index="1"), ["Second"]),
        (css("li a", index=-2), ["Second"]),
        (css("li a", index="7"), []),
        (css("li a", keyword="first link\nthird"), ["First link"]),
        (css("li a", attribute="href\ntitle"), ["/1", "One", "/2"]),
        (css("li a", nonempty="true"), ["First link", "Second"]),
        (css("li a", of("root", attribute="title"), attribute="href"), ["One"]),
        (css("article", css("> h1")), ["Top"]),
        (css("//em"), ["Rafael nadal, jr."]),
        (of("scrappy_xpath", "//li/a/@href"), ["/1", "/2"]),
        (css("dd", boolean="true"), ["true", "false"]),
        (css("q", normalize_min="5", normalize_max="10"), ["0.5"]),
        (css("h1", format="Html"), ["<h1>Top</h1>"]),
        (css("article", format="WikiText"), ["= Top =\nSee http://news.example/a/c\n* x\n** '''y'''"]),
        (css("em", of("scrappy_slice", ",", index="1")), ["jr."]),
        (css("q", of("scrappy_regex", r"(\d)\.")), ["7"]),
        (of("section", "cast"), ["loose\n\nAnn Lee\n\nMinor\n\nBob"]),
        (of("section", "cast", css("p")), ["Ann Lee", "Bob"]),
        (of("section", "Crew"), ["Cy"]),
        (of("base_uri"), [URL]),
        (css("em", of("new_uri", prefix="http://p.example/", suffix="#me")), ["http://p.example/RafaelNadalJr#me"]),
        (css("em", of("new_uri", prefix="#", downcase="true")), [URL + "#rafael_nadal_jr"]),
        (css("q", of("new_uri", prefix="urn:q:", sequence="true")), ["urn:q:1", "urn:q:2"]),
        (css("li a", of("new_uri", prefix="urn:t:", attribute="title")), ["urn:t:One"]),
    ],
)
def test_scrappys_selectors(selector, expected):
    assert texts(selector) == expected


@pytest.mark.parametrize(
    ("kind", "value", "accepted"),
    [
        ("uri", "http://news.example/a/b.html", True),
        ("uri", URL, True),
        ("uri", "http://news.example/a/", False),
        ("uri_pattern", "http://news.example/*", True),
        ("uri_pattern", "http://other.example/*\nhttp://*/b.html?page=*", True),
        ("uri_pattern", URL + "*", False),
        ("uri_pattern", "http://news.example/a/b", False),
        ("uri_pattern", "http://news.exampl./*", False),
        ("uri_pattern", r"https?://news\.example/.*=\d+", True),
        ("uri_pattern", "http://news.example/(a|z)/*", True),
        ("uri_pattern", r"http://news\.example/\d+", False),
    ],
)
def test_uri_selectors(kind, value, accepted):
    assert len(texts(of(kind, value))) == accepted


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (css("a["), "invalid scrappy_css"),
        (css("a", index="first"), "index is 'first', not a number"),
        (css("a", index="inf"), "index is 'inf', not a number"),
        (css("a", format="Pdf"), "the formats are Plain, Html, WikiText"),
        (css("a", normalize_max="0"), "equals normalize_min"),
        (of("visual", color="reddish"), "write it as #rrggbb"),
        (of("uri"), "the URL is empty"),
    ],
)
def test_a_bad_selector_names_the_cause(selector, message):
    with pytest.raises(InputError, match=message):
        texts(selector)


def test_visual_selectors(renderer):
    document = Document.from_html("""<style>body { margin: 0; font: 12px serif }
        p { position: absolute; margin: 0 }</style>
        <p style="font: bold 30px 'Some Face', sans-serif">big</p>
        <p style="top: 200px; left: 400px; color: red; width: 300px">red<i
            style="position: absolute; left: 90px">far</i></p>
        <p style="top: 400px; background: #00f"><a>blue</a></p>
        <p style="font-size: 40px; display: none">gone</p><p style="font-size: 40px; visibility: hidden">unseen</p>""")
    document.tree = LxmlTree(document.root)
    with pytest.raises(PageError, match="needs a rendered page"):
        texts(of("visual"), document)
    renderer.render(document)
    assert texts(of("visual", min_font_size="20"), document) == ["big"]
    assert texts(of("visual", min_font_weight=700, font_family="sans-serif"), document) == ["big"]
    assert texts(of("visual", color="#F00", tag="i"), document) == ["far"]
    assert texts(of("visual", background="rgb(0, 0, 255)"), document) == ["blue"]
    assert texts(of("visual", min_x=400, max_x=400, min_y=200, min_width=300), document) == ["redfar"]
    assert texts(css("p", of("visual", min_relative_x=90, max_relative_x=90)), document) == ["far"]
    assert texts(of("visual", tag="text"), document) == ["big", "redfar", "far"]
