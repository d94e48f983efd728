import pytest

from stocktake.errors import InputError
from stocktake.sites.files import dump_site, load_site, parse_site, site_for_url

MINIMAL = "name: acme\nsource: https://shop.example/\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "acme.yaml").write_bytes(text.encode(encoding))
    return load_site(tmp_path / "acme.yaml")


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("https://shop.example", "homepage"),
        ("https://sitemap.example/", "homepage"),
        ("https://shop.example/sitemap_index.xml", "sitemap"),
        ("https://shop.example/all.txt", "urls"),
        ("[https://shop.example/1]", "urls"),
        ("list.txt", "urls"),
        ("crawl.WARC.gz", "warc"),
        ("saved/pages", "folder"),
        ("{sitemap: 'https://shop.example/map'}", "sitemap"),
    ],
)
def test_the_kind_of_source_is_told_from_its_form(tmp_path, source, kind):
    assert read(tmp_path, f"name: acme\nsource: {source}").source.kind == kind


def test_paths_start_from_the_file(tmp_path):
    site = read(tmp_path, "name: acme\nsource: pages\nknowledge: ../kb.csv")
    assert (site.source.folder, site.knowledge[0].file) == (str(tmp_path / "pages"), str(tmp_path.parent / "kb.csv"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(tmp_path, encoding):
    text = "# Café\r\nName: acme\r\n\r\nSOURCE: https://shop.example/\r\nCrawl:\r\n  Max-Pages: 5\r\nquality:\r\n"
    assert read(tmp_path, text, encoding) == read(tmp_path, MINIMAL + "crawl: {max_pages: 5}")


def test_values_stay_as_typed_and_survive_being_remembered(tmp_path):
    text = MINIMAL + "locale: no\nschedule: null\ncrawl: {sitemaps: no, headers: {X-Key: 007}}\n"
    site = read(tmp_path, text + "overrides: [{field: price, example: 19.90, page: a.html}]")
    assert (site.locale, site.schedule, site.crawl.sitemaps) == ("no", None, False)
    assert (site.crawl.headers, site.overrides[0].example) == ({"X-Key": "007"}, "19.90")
    assert parse_site(dump_site(site).encode(), "again", tmp_path) == site


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs the keys name and source"),
        ("name: acme", "source: this key is required"),
        ("name: ../x\nsource: pages", "name: use up to"),
        ("name: acme\nsource: shop.example", "source.homepage: 'shop.example' is not an address"),
        (MINIMAL + "name: other", "line 3: the key 'name' is given twice"),
        (MINIMAL + "crawl:\n\tdelay: 1", "not tabs"),
        (MINIMAL + "crawl: {dealy: 1}", r"crawl.dealy: unknown key \(did you mean delay\?\)"),
        (MINIMAL + "crawl: 3", "crawl: expected keys and values"),
        (MINIMAL + "quality: {min_recall: 90}", "quality.min_recall: .*less than or equal to 1"),
        (MINIMAL + "crawl: {exclude: '('}", r"crawl.exclude\[1\]: not a regular expression"),
        (MINIMAL + "overrides: [{field: price}]", r"overrides\[1\]: give css"),
        (MINIMAL + "format_version: 2", "format_version"),
        (MINIMAL + "locale: !!python/object/apply:os.getcwd []", "line 3"),
    ],
)
def test_errors_name_the_file_and_the_key(tmp_path, text, message):
    with pytest.raises(InputError, match=f"acme.yaml.*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("url", "name"),
    [("https://www.Shop.example", "shop-example"), ("http://127.0.0.1:81/de/", "127-0-0-1-81-de")],
)
def test_a_bare_address_names_its_site(url, name):
    assert site_for_url(url).name == name


def test_no_break_spaces_from_a_web_page_count_only_inside_values(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text("name:\xa0a\nsource: https://a.example/\ncrawl:\n\xa0\xa0headers:\xa0{A: b\xa0c}\n", "utf-8")
    assert (load_site(path).name, load_site(path).crawl.headers) == ("a", {"A": "b\xa0c"})
