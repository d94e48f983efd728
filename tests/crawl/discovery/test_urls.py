import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktake.crawl.urls.clusters import UrlClusters
from stocktake.crawl.urls.identifiers import product_ids
from stocktake.crawl.urls.lists import parse_url_list, read_url_file
from stocktake.crawl.urls.normal import normalise, page_key
from stocktake.errors import InputError

SHOP = "https://shop.example"
WORDS = [a + b for a in ("oak", "tin", "wool", "clay", "jute") for b in ("-lamp", "-rug", "-pot", "-box")]
tails = st.text(st.sampled_from("ab/.?&=#%;:2E é€[") | st.characters(), max_size=40)


@pytest.mark.parametrize(
    ("written", "normal"),
    [
        ("HTTPS://Shop.Example:443", "https://shop.example/"),
        (f" {SHOP}/a/./b/../c#reviews", f"{SHOP}/a/c"),
        (f"{SHOP}/caf%c3%a9 é/%7Ex%2f%", f"{SHOP}/caf%C3%A9%20%C3%A9/~x%2F%25"),
        (f"{SHOP}/p?utm_source=a&id=3&gclid=x&osCsid=9", f"{SHOP}/p?id=3"),
        (f"{SHOP}/(S(ab12))/p;jsessionid=0A?sid=4", f"{SHOP}/p?sid=4"),
        ("http://me:pw@bücher.example:8080/", "http://xn--bcher-kva.example:8080/"),
        ("http://shop.example:80/a", "http://shop.example/a"),
        ("https://shop.example:443/a/../b", f"{SHOP}/b"),
        (f"{SHOP}/store#/lamps/3", f"{SHOP}/store#/lamps/3"),
        (f"{SHOP}/our-shop.html#!/Lamp/p/3", f"{SHOP}/our-shop.html#!/Lamp/p/3"),
        (f"{SHOP}/3-oak-lamp#/1-size-s/8-colour-white", f"{SHOP}/3-oak-lamp"),
        ("mailto:a@shop.example", None),
        ("https://[broken/", None),
        ("https://shop.example:port/", None),
        (f"{SHOP}/{'a' * 5000}", None),
    ],
)
def test_normal_form(written, normal):
    assert normalise(written) == normal


def test_keys_ignore_what_never_changes_the_page():
    assert page_key("http://www.shop.example/a/index.html?y=2&x=1") == page_key(f"{SHOP}/a?x=1&y=2")
    assert page_key(f"{SHOP}/a?x=1") != page_key(f"{SHOP}/a?x=2")


@given(tails)
def test_normalising_twice_changes_nothing(tail):
    once = normalise(f"{SHOP}/{tail}")
    assert once.isascii()
    assert normalise(once) == once


def clustered(*groups):
    clusters = UrlClusters()
    for group in groups:
        for path in group:
            clusters.add(SHOP + path)
    return [{clusters.pattern(SHOP + path).removeprefix(r"shop\.example") for path in group} for group in groups]


@pytest.mark.parametrize(
    ("one", "other", "patterns"),
    [
        ("/products/{word}", "/pages/{word}", ["/products/[^/]+", "/pages/[^/]+"]),
        ("/{word}-p-{n}.html", "/{word}-c-{n}_4.html", [r"/[^/]+-p-\d+\.html", r"/[^/]+-c-\d+\.html"]),
        ("/978{n}", "/{word}", [r"/\d+", "/[^/]+"]),
        ("/{word}/{n}-{word}.html", "/{n}-{word}", [r"/[^/]+/\d+-[^/]+\.html", r"/\d+-[^/]+"]),
        ("/i?do=item&id={n}", "/i?id={n}&do=list", [r"/i\?do=item&id=\d+", r"/i\?do=list&id=\d+"]),
        ("/{word}", "/{word}-set-2", ["/[^/]+", "/[^/]+"]),
    ],
)
def test_patterns(one, other, patterns):
    groups = ([template.format(word=word, n=n) for n, word in enumerate(WORDS)] for template in (one, other))
    assert clustered(*groups) == [{pattern} for pattern in patterns]


def test_patterns_follow_the_urls_added_so_far():
    clusters = UrlClusters()
    clusters.add(f"{SHOP}/forum?sid=a")
    assert clusters.pattern(f"{SHOP}/forum?sid=a").endswith(r"/forum\?sid=a")
    clusters.add(f"{SHOP}/forum?sid=b")
    assert clusters.pattern(f"{SHOP}/forum?sid=a").endswith(r"/forum\?sid=[^&]*")


def test_urls_of_hundreds_of_components_form_one_cluster():
    paths = ["/x" * 300 + f"/{word}?" + "&".join(f"k{n}={word}" for n in range(100)) for word in WORDS]
    assert len(clustered(paths)[0]) == 1


@given(st.lists(st.lists(st.text("ab12-_.(+", min_size=1, max_size=6), max_size=4), max_size=30))
def test_a_pattern_is_a_regular_expression_for_its_path(paths):
    paths = ["/" + "/".join(segments) for segments in paths]
    clusters = UrlClusters()
    for path in paths:
        clusters.add(SHOP + path)
    for path in paths:
        # One number stands for several, as in `c-3_14`.
        pattern = clusters.pattern(SHOP + path).replace(r"\d+", r"\d[\d_.-]*")
        assert re.fullmatch(pattern, "shop.example" + path)


@given(st.lists(tails, max_size=20))
def test_ids_are_distinct_and_never_empty(tails):
    urls = {page_key(url): url for url in (normalise(f"{SHOP}/{tail}") for tail in tails)}.values()
    ids = product_ids(urls)
    assert len(set(ids.values()) - {""}) == len(urls)


A, B = f"{SHOP}/a,12.html", f"{SHOP}/é?x=1;y=2"
LISTS = {
    "plain": f"{A}\n{B}\n".encode(),
    "Windows": f"\ufeff{A}\r\n\r\n {B} \r\n".encode(),
    "UTF-16": f"{A}\r\n{B}".encode("utf-16"),
    "Windows-1252": f"{A}\r{B}".encode("cp1252"),
    "a title and comments": f"My list\nURL\n# old: {SHOP}/c\n{A}  # cheap\n{B}".encode(),
    "CSV": f'name,image,url\nLamp,{SHOP}/a.jpg,"{A}"\nRug,,{B}\n'.encode(),
    "semicolons": f'Link;Preis\n{A};1,50\n"{B}";2,00\n;\n'.encode(),
    "a tab and a NUL in a name": f'name,url\n"La\tmp","{A}"\nR\0ug,{B}'.encode(),
    "tabs": f"{A}\tproduct\n{B}\tother".encode(),
    "JSON lines": f'{{"url": "{A}", "n": 1}}\n{{"url": "{B}"}}'.encode(),
    "bullets": f"- {A}\n- [Rug]({B})".encode(),
}


@pytest.mark.parametrize("form", LISTS)
def test_lists_read_the_same_however_they_were_saved(form):
    listed = parse_url_list(LISTS[form], "urls")
    assert (listed.urls, listed.skipped) == ([A, B], [])


def test_a_workbook_gives_its_cells_and_its_links(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "URL"], ["Lamp", A], ["Rug"]):
        book.active.append(row)
    book.active["A3"].hyperlink = B
    book.save(tmp_path / "urls.xlsx")
    assert read_url_file(tmp_path / "urls.xlsx").urls == [A, B]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "lists no URL"), (b"lamp\nrug", "lists no URL"), (b"PK\x03\x04", "cannot be read as an .xlsx")],
)
def test_a_file_with_no_url_names_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        parse_url_list(content, "urls")


@pytest.mark.parametrize(
    "forms",
    [
        ["/{slug}-p/{slug}.htm", "/{slug}-s/{slug}.htm"],
        ["/product-{slug}.html", "/category-{slug}.html", "/{slug}.html"],
        ["/p-{n}-{slug}.aspx", "/c-{n}-{slug}.aspx"],
        ["/{slug}::{n}.html", "/{slug}:::{n}.html"],
        ["/{slug}/p", "/{slug}/{slug}"],
        ["/{slug}/p/{n}", "/{slug}/c/{n}"],
        ["/p{n}/{slug}.html", "/c{n}/{slug}.html"],
        ["/{slug}-produkt-{n}", "/{slug}-kategorie-{n}"],
        ["/produit/{slug}", *(f"/{folder}/{{slug}}" for folder in ("aide", "marque", "avis", "guide", "rayon"))],
        ["/?p={n}", "/?cat={n}", "/?page_id={n}"],
    ],
    ids=lambda forms: forms[0],
)
def test_products_get_one_cluster_of_their_own(forms):
    slugs = [f"{first}-{second}x" for first in ("oak", "red", "big", "old", "tin") for second in "abcdefgh"]
    urls = [[f"https://s.example{form.format(slug=slug, n=n)}" for n, slug in enumerate(slugs, 100)] for form in forms]
    clusters = UrlClusters()
    for url in (url for group in urls for url in group):
        clusters.add(url)
    (pattern,) = set(map(clusters.pattern, urls[0]))
    assert pattern not in {clusters.pattern(url) for group in urls[1:] for url in group}
