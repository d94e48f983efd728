"""Runs the examples of docs/rdf-scrapers.md and docs/service.md, with loopback servers in place of their hosts."""

import re
import shlex
from pathlib import Path

import pytest

from examples.news.newspapers import courier_pages, serve
from stocktake.cli import main
from stocktake.rules.file import load_rules
from tests.semantic.world import KETTLE, NEWS, SHOP_RULES, add_site, curl, running_service

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def hosts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STOCKTAKE_HOME", str(tmp_path))
    with serve(courier_pages()) as news, serve({"/kettle": KETTLE}) as shop:
        add_site(tmp_path, "larkfield", shop.url)
        yield {"http://news.example": news.url, "http://shop.example": shop.url}


def page(name, hosts):
    text = (DOCS / name).read_text()
    for written, real in hosts.items():
        text = text.replace(written, real)
    return text


def run_examples(text, capsys):
    blocks = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE)
    for command, shown in examples:
        assert set(re.findall(r"https?://([^:/]+)", command)) <= {"127.0.0.1"}
        program, *arguments = shlex.split(command)
        capsys.readouterr()
        if program == "curl":
            status, _, output = curl(*arguments)
            assert status == 200, output
        else:
            assert main(arguments) == 0
            output = "".join(capsys.readouterr())
        pattern = ".*".join(re.escape(piece.strip()) for piece in shown.split("..."))
        assert re.search(pattern, output.replace("\r\n", "\n"), re.DOTALL), f"{command}\n{output}"
    return len(examples)


def test_the_page_on_scrapers(hosts, capsys):
    text = page("rdf-scrapers.md", hosts)
    Path("news.ttl").write_text(re.search(r"```turtle\n(.*?)```", text, re.DOTALL)[1])
    assert run_examples(text, capsys) >= 8
    assert load_rules(Path("rules.json").read_text()) == SHOP_RULES


def test_the_page_on_the_service(hosts, capsys, tmp_path):
    Path("page.html").write_text(KETTLE)
    assert main(["rdf", "import", str(NEWS / "courier.yarf")]) == 0
    with running_service(tmp_path, allowed=[hosts["http://news.example"]]) as api:
        assert run_examples(page("service.md", {**hosts, "http://localhost:3434": api}), capsys) >= 6


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rdf export nothing", "known: larkfield"),
        ("rdf export nothing.json", "cannot read nothing.json"),
        ("rdf export larkfield --format yarf", "choose a --format of turtle"),
        ("rdf remove larkfield", "no imported scraper"),
        ("rdf query 'DROP ALL'", "read-only"),
        ("scrape nothing", "write https://nothing"),
    ],
)
def test_bad_usage_names_the_cause(hosts, capsys, command, message):
    assert main(shlex.split(command)) == 2
    assert message in capsys.readouterr().err


def test_product_rules_enter_the_store_only_with_their_pages(hosts, capsys):
    shop = hosts["http://shop.example"]
    assert main(["rdf", "export", "larkfield", "--out", "site.nt"]) == 0
    assert main(["rdf", "import", "site.nt", "--out", "rules.json"]) == 0
    assert main(["rdf", "import", "rules.json", "--home", "other"]) == 2
    assert "add --pages" in capsys.readouterr().err
    assert main(["rdf", "import", "rules.json", "--home", "other", "--pages", f"{shop}/*"]) == 0
    assert main(["scrape", f"{shop}/kettle", "--home", "other"]) == 0
    assert 'schema:sku "K2-B"' in capsys.readouterr().out
