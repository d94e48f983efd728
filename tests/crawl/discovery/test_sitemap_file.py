import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktake import limits
from stocktake.crawl.discovery import sitemap_file
from stocktake.crawl.discovery.sitemap_file import read_sitemap
from stocktake.errors import PageError
from tests.crawl.discovery.simulated import sitemap_index, urlset

URL = "https://shop.example/café?a=1&b=2"
PLAIN = urlset([URL])
FORMS = {
    "plain": PLAIN.encode(),
    "gzip": gzip.compress(PLAIN.encode()),
    "gzip twice": gzip.compress(gzip.compress(PLAIN.encode())),
    "a mark and blank lines first": ("\ufeff\n\n" + PLAIN).encode(),
    "UTF-16": PLAIN.encode("utf-16"),
    "Latin-1": PLAIN.replace('"1.0"', '"1.0" encoding="ISO-8859-1"').encode("latin-1"),
    "a bare ampersand": PLAIN.replace("&amp;", "&").encode(),
    "CDATA": f"<urlset><url><loc>\n <![CDATA[{URL}]]> </loc></url></urlset>".encode(),
    "a prefix": f"<s:urlset><s:url><s:loc>{URL}</s:loc></s:url></s:urlset>".encode(),
    "pictures": PLAIN.replace("<loc>", "<image:image><image:loc>/a.jpg</image:loc></image:image><loc>").encode(),
    "a comment": PLAIN.replace("<url>", "<!-- <url><loc>https://shop.example/old</loc></url> --><url>").encode(),
    "text": f"\n{URL}\r\n".encode(),
    "RSS": f"<rss><channel><link>/</link><item><link>{URL}</link></item></channel></rss>".encode(),
    "Atom": f'<feed><entry><link rel="edit" href="/e"/><link href="{URL}"/></entry></feed>'.encode(),
}


def urls(body):
    return [entry.url for entry in read_sitemap(body)]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(form):
    assert list(read_sitemap(FORMS[form])) == [(URL, False)]


def test_an_index_names_sitemaps():
    assert list(read_sitemap(sitemap_index(["https://shop.example/a"]).encode())) == [("https://shop.example/a", True)]


def test_the_documents_own_entities_are_not_expanded(tmp_path):
    (tmp_path / "note").write_text("private")
    doctype = f'<!DOCTYPE urlset [<!ENTITY a "aaaa"><!ENTITY f SYSTEM "file://{tmp_path}/note">]>'
    body = f"{doctype}<urlset><url><loc>https://shop.example/&a;&f;&#65;</loc></url></urlset>"
    assert urls(body.encode()) == ["https://shop.example/&a;&f;A"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_off_sitemap_gives_what_it_has_and_says_so(pack):
    whole = [f"https://shop.example/{n * 7919}" for n in range(500)]
    body, found = pack(urlset(whole).encode()), []
    with pytest.raises(PageError, match="cut off"):
        found.extend(entry.url for entry in read_sitemap(body[: len(body) // 2]))
    assert len(found) > 100
    assert found == whole[: len(found)]


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_BYTES", limits.MIB)
    with pytest.raises(PageError, match="larger than 1 MiB"):
        urls(gzip.compress(b"<urlset>" + b" " * 2 * limits.MIB))


@given(
    st.lists(st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=20), max_size=30),
    st.integers(150, 400),
    st.sampled_from([bytes, gzip.compress]),
)
def test_what_is_written_is_read_wherever_the_chunks_end(slugs, chunk, pack):
    written = [f"https://shop.example/{slug}" for slug in slugs]
    text = urlset(written).replace("</url>", "</url><!-- <url><loc>/no</loc></url> -->")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sitemap_file, "_CHUNK", chunk)
        assert urls(pack(text.encode())) == written


@given(st.sampled_from(list(FORMS.values())), st.integers(0, 200), st.binary(max_size=20))
def test_damage_raises_only_page_errors(body, place, noise):
    with suppress(PageError):
        assert len(urls(body[:place] + noise + body[place:])) <= 2
