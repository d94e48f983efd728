from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stocktake.errors import PageError
from stocktake.html.document import Document, join_url
from stocktake.html.tree import text_of, xpath_literal


def test_text_is_what_a_reader_sees():
    root = Document.from_html("<div>1<b>2</b><br>3<script>x</script><!--y--><p>4\u00a0 5</p>6</div>").root
    assert text_of(root) == "12 3 4 5 6"


def test_markup_after_the_end_tag_is_kept():
    assert text_of(Document.from_html("<html><body>a</body></html><h1>b</h1>").root.body) == "a b"


def test_a_page_without_a_body_tag_has_its_content_in_the_body():
    assert text_of(Document.from_html("<title>t</title><header>a</header><main>b</main><p>c").root.body) == "a b c"


def test_deep_nesting_is_read_or_refused_never_cut_short():
    assert text_of(Document.from_html("<div>" * 1000 + "end").root) == "end"
    with pytest.raises(PageError, match="nested"):
        text_of(Document.from_html("<div>" * 3000 + "end").root)


def test_links_resolve_against_base():
    document = Document.from_html('<head><base href="/cdn/"></head><p>x', "https://shop.example/a/b")
    assert document.absolute(" z.jpg") == "https://shop.example/cdn/z.jpg"
    assert document.absolute("http://[") is None


@given(st.text(alphabet="a'\"] |", min_size=1))
def test_any_text_stays_text_in_xpath(text):
    tree = Document.from_html("<p>x").tree
    assert tree.select(tree.root, xpath_literal(text)) == [text]


@settings(max_examples=500)
@given(st.text("ab./:?#%;= \n", max_size=12), st.sampled_from(["http://a/b/", "https://a.example/", None]))
def test_the_short_cut_for_absolute_links_changes_none(rest, base):
    link = f"https://a.example/{rest}"
    assert join_url(base, link) == urljoin(base or "", link.strip())
