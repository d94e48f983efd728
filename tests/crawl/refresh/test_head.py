import pytest

from stocktake.crawl.refresh.scan import may_link_to_own_name


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h1>Stem</h1><a href=/1>Stem - Black</a>", True),
        ("<h1 class=x>\n Nut &amp; Bolt</h1><A href=/1>\n <i></i> <b>Nut &#38; Bolt - M4</b></A>", True),
        ("<h1>Чайник</h1>", True),  # It cannot tell, so the page is parsed.
        ("<h1><span>Stem</span></h1>", True),
        ("<a href=/>Home</a><span>Stem</span><h1>Stem</h1><a href=/2>Fork</a>", False),
    ],
)
def test_only_pages_that_surely_have_no_variant_links_are_spared_parsing(html, expected):
    assert may_link_to_own_name(html.encode()) is expected
