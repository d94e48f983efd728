import pytest

from stocktake.crawl.discovery.links import Position, find_links
from stocktake.crawl.discovery.paging import find_paging
from stocktake.html.document import Document

BASE = "https://shop.example/rugs"


def page(html):
    return Document.from_html(f"<body><h1>Rugs</h1>{html}</body>", BASE)


@pytest.mark.parametrize(
    ("html", "onward"),
    [
        ('<link rel="next" href="/rugs/p2">', {"/p2": 0}),
        ('<p><b>1</b> <a href="/rugs-25">2</a> <a href="/rugs-50">3</a></p>', {"-25": 2, "-50": 3}),
        ('<a href="?start=20">次へ</a>', {"?start=20": 0}),
        ('<ul class="pager"><li><a href="/rugs_b"><i class="icon"></i></a></li></ul>', {"_b": 0}),
        ('<button data-url="/rugs?page=2">Show more</button>', {"?page=2": 2}),
        ('<select><option value="?page=7">7</option></select>', {"?page=7": 7}),
        ('<p>Size <a href="?size=40">40</a> <a href="?size=41">41</a></p><a href="/story">Show more</a>', {}),
    ],
)
def test_links_to_further_pages(html, onward):
    assert find_paging(page(html)).onward == {BASE + tail: number for tail, number in onward.items()}


@pytest.mark.parametrize(
    ("html", "scripted"),
    [
        ('<nav aria-label="pagination"><a href="#">1</a><a href="#">2</a></nav>', True),
        ("<button>Mehr laden</button>", True),
        ('<div class="swiper-pagination"><button>1</button><button>2</button></div>', False),
        ('<div class="pager"><button>1</button><button disabled>Next</button></div>', False),
    ],
)
def test_controls_that_need_scripts(html, scripted):
    assert find_paging(page(html)).scripted == scripted


def test_where_links_stand():
    cards = "".join(
        f'<li><a href="/p{n}"><img src="i.jpg"></a><a href="/brand{n}">Acme</a> 12,50 €</li>' for n in range(6)
    )
    html = f'<nav><a href="/sale">Under €20</a></nav><ul>{cards}</ul><div><a href="/wool"><img src="w.jpg"></a></div>'
    positions = {url.rpartition("/")[2]: link.position for url, link in find_links(page(html)).items()}
    assert [positions[name] for name in ("sale", "p0", "brand0", "wool")] == [
        Position.MENU,
        Position.CARD,
        Position.TEXT,
        Position.TILE,
    ]
