import gzip
import io
import pickle
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from stocktake import limits
from stocktake.archive.compression import decode_content
from stocktake.archive.sources import open_pages
from stocktake.archive.warc import read_record
from stocktake.errors import InputError, PageError

HTML = "<html><h1>Käse</h1></html>".encode()
URL = "https://shop.example/a,b?x=1;y"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def test_a_folder_with_sub_folders_any_letter_case_and_clutter(tmp_path):
    write(tmp_path, {
        "10.html": HTML, "2.HTM": HTML, "deep/3.html.GZ": gzip.compress(HTML), "._2.HTM": b"\0", "notes.txt": "",
        "10_files/frame.html": "an advert", "site.css": "h1{}",
        "URLs.tsv": f"2.htm\t{URL}\nSite.css\thttps://cdn.example/s%C3%A9.css\n../secret.css\thttps://cdn.example/x.css\n",
        "deep/urls.tsv": "3.html.GZ\thttps://shop.example/3\n",
    })  # fmt: skip
    pages = pickle.loads(pickle.dumps(open_pages(tmp_path)))
    assert [(page.source, page.url, page.body) for page in pages] == [
        ("2.HTM", URL, HTML), ("10.html", None, HTML), ("deep/3.html.GZ", "https://shop.example/3", HTML),
    ]  # fmt: skip
    assert pages.stylesheet("https://cdn.example/sé.css") == b"h1{}"
    assert [(page.source, page.url) for page in open_pages(tmp_path / "deep/3.html.GZ")] == [
        ("3.html.GZ", "https://shop.example/3")
    ]


def test_pages_that_the_list_leaves_out_are_named(tmp_path, caplog):
    open_pages(write(tmp_path, {"a.html": HTML, "b.html": HTML, "urls.tsv": f"a.html\t{URL}\nb (1).html\t{URL}2"}))
    assert "gives no URL for 1 of 2 pages, such as b.html" in caplog.text


def test_a_list_cannot_hand_out_files_beyond_its_folder(tmp_path):
    write(
        tmp_path, {"secret.css": "x", "pages/a.html": HTML, "pages/urls.tsv": "../secret.css\thttps://a.example/x.css"}
    )
    assert open_pages(tmp_path / "pages").stylesheet("https://a.example/x.css") is None


@pytest.mark.parametrize(
    "listing",
    [
        f"My pages\r\n\r\nFile\tURL\r\n ./my é.html \t {URL} \r\n\t\r\n".encode("utf-8-sig"),
        f"my é.html\t{URL}\n".encode("utf-16"),
        f"my é.html\t{URL}\tnote\r".encode("cp1252"),
        f"{URL}\tmy é.html\n",
        f'file,url\n"my é.html","{URL}"\n',
        f"my\u00a0é.html;{URL}\n",
        f"my é.html   {URL}\n",
    ],
)
def test_lists_as_people_save_them(tmp_path, listing):
    assert open_pages(write(tmp_path, {"my é.html": HTML, "urls.tsv": listing}))[0].url == URL


@pytest.mark.parametrize(
    ("files", "name", "cause"),
    [
        ({}, "missing", "does not exist"),
        ({"a.txt": ""}, ".", "holds no .html"),
        ({"a.zip": b"PK\x03\x04<"}, "a.zip", "not an HTML page"),
        ({"a.warc": "<html>"}, "a.warc", "not a WARC"),
        ({"a.html": "", "urls.tsv": "a.html\tshop.example/a"}, ".", "line 1: expected"),
        ({"a.html": "", "urls.tsv": f"a.html\t{URL}\na.html\t{URL}2"}, ".", "line 2: a.html is listed twice"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, files, name, cause):
    with pytest.raises(InputError, match=cause):
        open_pages(write(tmp_path, files) / name)


def test_a_bad_file_is_a_page_with_an_error(tmp_path):
    bomb = gzip.compress(bytes(limits.MIB), 1) * 40
    write(tmp_path, {"bomb.html.gz": bomb, "cut.html.gz": gzip.compress(HTML)[:-9], "fine.html": HTML})
    assert [page.error for page in open_pages(tmp_path)] == [
        "the page is larger than 32 MiB when decompressed", "the compressed data is cut short", None,
    ]  # fmt: skip


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:7], body[7:], b""))


def foreign_warc(packed):
    """Written by warcio, with all that a real crawl leaves among its pages."""
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=packed)

    def response(path, body, status="200 OK", kind="text/html", **headers):
        fields = [("Content-Type", kind), *((name.replace("_", "-"), value) for name, value in headers.items())]
        http = StatusAndHeaders(status, fields, protocol="HTTP/1.1")
        record = writer.create_warc_record(
            f"https://shop.example/{path}", "response", io.BytesIO(body), http_headers=http
        )
        writer.write_record(record)
        return record

    writer.write_record(writer.create_warcinfo_record("crawl.warc", {"software": "test"}))
    first = response("plain", HTML)
    response("logo.png", b"\x89PNG", kind="image/png")
    response("moved", b"<html>", "301 Moved", Location="/plain")
    response("missing", b"<html>", "404 Not Found")
    response("site.css", b"h1{}", kind="text/css")
    response("chunked", chunked(gzip.compress(HTML)), Transfer_Encoding="chunked", Content_Encoding="gzip")
    response("brotli", brotli.compress(HTML), Content_Encoding="br")
    response("decoded", HTML, Content_Encoding="br", Transfer_Encoding="chunked")
    response("untyped", HTML, kind="")
    digest, date = first.rec_headers["WARC-Payload-Digest"], first.rec_headers["WARC-Date"]
    writer.write_record(
        writer.create_revisit_record("https://shop.example/again", digest, "https://shop.example/plain", date)
    )
    writer.write_record(
        writer.create_warc_record(
            "https://shop.example/saved", "resource", io.BytesIO(HTML), warc_content_type="text/html"
        )
    )
    return file.getvalue()


PATHS = ["plain", "chunked", "brotli", "decoded", "untyped", "again", "saved"]


@pytest.mark.parametrize(
    "content",
    [foreign_warc(True), foreign_warc(False), gzip.compress(foreign_warc(False))],
    ids=["gz", "plain", "whole"],
)
def test_another_tools_warc(tmp_path, content):
    opened = open_pages(write(tmp_path, {"crawl.bin": content}) / "crawl.bin")
    pages = pickle.loads(pickle.dumps(opened))
    assert [(page.source, page.body, page.error) for page in pages] == [
        (f"https://shop.example/{path}", HTML, None) for path in PATHS
    ]
    assert pages[0].url == pages[0].source and pages[0].fetched_at
    assert pages.stylesheet("https://shop.example/site.css") == b"h1{}"


@pytest.mark.parametrize("packed", [True, False])
def test_damage_to_a_warc_is_reported_and_costs_only_what_it_hit(tmp_path, packed):
    whole = foreign_warc(packed)
    middle = whole.index(whole[:5], len(whole) // 2)
    for content in (whole[:-25], whole[:middle] + b"\xff" * 40 + whole[middle + 40 :], whole + whole[:200]):
        pages = list(open_pages(write(tmp_path, {"a.warc": content}) / "a.warc"))
        assert any(page.error for page in pages)
        assert sum(page.body == HTML for page in pages) >= len(PATHS) - 1


@pytest.mark.parametrize("coding", ["gzip", "deflate", "raw deflate", "br", "zstd"])
def test_every_encoding_is_undone_within_its_limit(coding):
    from backports import zstd

    pack = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress,
            "raw deflate": lambda data: zlib.compress(data, wbits=-15)}[coding]  # fmt: skip
    packed, label = pack(HTML * 1000), coding.split()[-1]
    assert decode_content(packed, label.upper()) == HTML * 1000
    with pytest.raises(PageError, match="larger"):
        decode_content(packed, label, limit=1000)
    with pytest.raises(PageError, match=r"cut short|corrupt"):
        decode_content(packed[:-6], label)


PARTS = [b"\r\n", b"\r\n\r\n", b"HTTP/1.1 200 OK", b"Content-Length: 40", b"Content-Length: -1", b"5", b"ffffffff",
         b"Transfer-Encoding: chunked", b"Content-Encoding: gzip,br,zstd,deflate", b"\x1f\x8b", b"\xff"]  # fmt: skip


@given(st.lists(st.sampled_from(PARTS) | st.binary(max_size=9), max_size=20))
def test_any_record_is_read_or_refused(parts):
    block = b"HTTP/1.1 200 OK\r\n" + b"".join(parts)
    for raw in (b"WARC/1.1\r\n" + b"".join(parts), b"WARC/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(block), block)):
        try:
            assert isinstance(read_record(raw).body, bytes)
        except PageError as error:
            assert str(error)
