"""Fetching and extracting a loopback shop, beside a Scrapy spider: `python -m benchmarks.fetching`.

Both get the same list of URLs and the same concurrency, and each runs as a process of its own, start-up included.
Stocktake has its rules already, as the spider has its selectors. It archives each page and writes Parquet; the spider
keeps no page and writes JSON lines. The server repeats a shop's pages under new addresses, no two bodies alike.
"""

import argparse
import gzip
import json
import multiprocessing
import os
import socket
import sys
import tarfile
import tempfile
import time
from pathlib import Path

CONCURRENCY = 16
PAGES = {"demo": 10_000, "mirror": 5000}
DISTINCT, SAMPLE = 200, 40
MIRROR = Path(__file__).resolve().parents[2] / "shared/data/shops/atsurgical.tar.xz"


def demo_pages() -> list[bytes]:
    from stocktake.demo.pages import product_path
    from stocktake.demo.shop import DemoShop

    with DemoShop(DISTINCT) as shop:
        return [shop.answer(product_path(product)).body for product in shop.products]


def mirror_pages() -> list[bytes]:
    gold = map(json.loads, MIRROR.with_name("atsurgical.gold.jsonl").read_text("utf-8").splitlines())
    names = {f"atsurgical{row['path']}index.html" for row in list(gold)[::3]}
    with tarfile.open(MIRROR) as archive:
        return [archive.extractfile(member).read() for member in archive if member.name in names]


def serve(listener: socket.socket, bodies: list[bytes]) -> None:
    from aiohttp import web

    # With its canonical link, a repeated page would rightly be taken for a duplicate.
    packed = [gzip.compress(body.replace(b"canonical", b"bookmark")) for body in bodies]

    async def product(request: web.Request) -> web.Response:
        number = int(request.match_info["number"])
        body = packed[number % len(packed)] + gzip.compress(b"<!-- %d -->" % number, 0)
        return web.Response(body=body, headers={"Content-Encoding": "gzip", "Content-Type": "text/html; charset=utf-8"})

    application = web.Application()
    application.router.add_get("/product/item-{number}", product)
    web.run_app(application, sock=listener, print=None, access_log=None)


def induce(bodies: list[bytes], address: str, path: Path) -> None:
    from stocktake.html.page import Page, PageList
    from stocktake.induce.site import induce_rules
    from stocktake.rules.file import dump_rules

    numbered = list(enumerate(bodies))[:: len(bodies) // SAMPLE]
    pages = PageList([Page(str(number), f"{address}/product/item-{number}", body) for number, body in numbered])
    path.write_text(dump_rules(induce_rules(pages, None)), "utf-8")


def fetch_and_extract(folder: str, rules: str) -> None:
    """The pipeline's own steps, from the list of URLs to the records."""
    from stocktake.pipeline.fetch import fetch
    from stocktake.pipeline.job import Attempt, Job, today
    from stocktake.pipeline.shards import record_files
    from stocktake.rules.file import load_rules
    from stocktake.sites.model import Crawl, Site, Source
    from stocktake.storage import open_store

    site = Site(name="shop", source=Source(urls=f"{folder}/urls.txt"), crawl=Crawl(concurrency=CONCURRENCY))
    job = Job(open_store(f"{folder}/home"), site, today(), "benchmark")
    version = job.rulebook.add(load_rules(Path(rules).read_bytes()), job.day, "given")
    fetch(job)
    Path(folder, "files.txt").write_text("\n".join(map(str, record_files(job, Attempt(0, version, "given")))))


def timed(*arguments: object) -> tuple[float, float]:
    """Wall seconds, and the CPU seconds of the process and its workers."""
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime


def check_agreement(folder: Path, count: int) -> None:
    from stocktake.catalog.records import read_observations

    files = (folder / "files.txt").read_text().split("\n")
    ours = {each.record.url: each.record.name for file in files for each in read_observations(file)}
    theirs = {row["url"]: row["name"] for row in map(json.loads, (folder / "items.jsonl").read_text().splitlines())}
    assert len(ours) == count and all(ours.values()) and ours == theirs, "the two disagree on the products' names"


def compare(shop: str, count: int, kept_in: Path | None) -> None:
    bodies = demo_pages() if shop == "demo" else mirror_pages()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=serve, args=(listener, bodies), daemon=True)
        server.start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "urls.txt").write_text("".join(f"{address}/product/item-{number}\n" for number in range(count)))
        if not (rules := (kept_in or folder) / f"{shop}.json").exists():
            induce(bodies, address, rules)
        script = "import sys; from benchmarks.fetching import fetch_and_extract; fetch_and_extract(*sys.argv[1:])"
        ours = timed("-c", script, folder, rules)
        theirs = timed("-m", "benchmarks.scrapy_spider", shop, folder / "urls.txt", folder / "items.jsonl", CONCURRENCY)
        check_agreement(folder, count)
    server.kill()
    cells = (f"{peer:.1f} | {own:.1f} | {peer / own:.2f}" for own, peer in zip(ours, theirs, strict=True))
    print(f"| {shop} | {count} | {sum(map(len, bodies)) // len(bodies) // 1024} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=PAGES, help="one shop; `mirror` needs ../shared/data")
    parser.add_argument("--pages", type=int, help=f"default: {PAGES}")
    parser.add_argument("--rules", type=Path, metavar="FOLDER", help="keep induced rules here between runs")
    options = parser.parse_args()
    print("| Shop | Pages | KiB a page | Scrapy, wall s | Ours | Ratio | Scrapy, CPU s | Ours | Ratio |")
    print("|---" * 9 + "|")
    for shop in [options.only] if options.only else [shop for shop in PAGES if shop == "demo" or MIRROR.exists()]:
        compare(shop, options.pages or PAGES[shop], options.rules)


if __name__ == "__main__":
    main()
