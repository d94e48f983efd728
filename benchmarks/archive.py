"""The cost of a night, and of reading it back: `python -m benchmarks.archive [PAGES ...]`.

A loopback shop serves generated pages with ETags and gzip. Each night runs in a process of its own, and times are
CPU seconds of that process, so that neither the server nor other work on the machine counts.
"""

import asyncio
import multiprocessing
import random
import resource
import socket
import sys
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from pathlib import Path

CONCURRENCY = 16


def serve(listener):
    from aiohttp import web

    chance = random.Random(1)
    words = [chance.randbytes(4).hex() for _ in range(400)]
    menu = "".join(
        f'<li class="menu"><a href="/c/{chance.choice(words)}">{chance.choice(words)}</a></li>' for _ in range(700)
    )
    start = zlib.compressobj(wbits=31)
    packed_start = start.compress(f"<!doctype html><html><body><ul>{menu}</ul>".encode()) + start.flush(
        zlib.Z_SYNC_FLUSH
    )

    async def product(request):
        number = request.match_info["number"]
        if request.headers.get("If-None-Match") == f'"{number}"':
            return web.Response(status=304)
        rest = start.copy()
        body = packed_start + rest.compress(f"<h1>Kettle {number}</h1></body></html>".encode()) + rest.flush()
        headers = {"ETag": f'"{number}"', "Content-Encoding": "gzip", "Content-Type": "text/html"}
        return web.Response(body=body, headers=headers)

    application = web.Application()
    application.router.add_get("/product/kettle-{number}", product)
    web.run_app(application, sock=listener, print=None, access_log=None)


def night(folder, day):
    from stocktake.crawl.refresh.collect import collect
    from stocktake.sites.model import Crawl, Site, Source
    from stocktake.storage import open_store

    site = Site(name="shop", source=Source(urls=f"{folder}/urls.txt"), crawl=Crawl(concurrency=CONCURRENCY))
    summary = collect(open_store(folder), site, date(2026, 1, day))
    assert summary["fetched" if day == 1 else "unchanged"] == summary["products"]
    return summary["bytes"]


def bare_client(folder):
    """The floor: aiohttp fetching the same pages and keeping nothing."""
    import aiohttp

    async def worker(session, urls):
        for url in urls:
            async with session.get(url.strip()) as response:
                assert await response.read()

    async def fetch_all():
        with Path(folder, "urls.txt").open() as urls:
            async with aiohttp.ClientSession() as session:
                await asyncio.gather(*(worker(session, urls) for _ in range(CONCURRENCY)))

    asyncio.run(fetch_all())


def read_ours(folder):
    from stocktake.archive.store import Archive
    from stocktake.storage import open_store

    return sum(len(page.body) for page in Archive(open_store(folder), "shop").day(date(2026, 1, 2)))


def read_with_warcio(folder):
    from warcio.archiveiterator import ArchiveIterator

    total = 0
    for path in Path(folder).glob("sites/shop/archive/warc/*"):
        with path.open("rb") as file:
            total += sum(len(record.content_stream().read()) for record in ArchiveIterator(file) if record.http_headers)
    return total


def timed(work, *arguments):
    return work(*arguments), time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(name, pages, work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        result, seconds, mib = process.submit(timed, work, *arguments).result()
    print(
        f"{pages:>7} pages  {name:<22} {seconds:6.1f} CPU s  {1000 * seconds / pages:5.2f} ms a page  {mib:4.0f} MiB",
        flush=True,
    )
    return result


def main(sizes):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=serve, args=(listener,), daemon=True)
        server.start()
        shop = f"http://127.0.0.1:{listener.getsockname()[1]}"
    for pages in sizes:
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "urls.txt").open("w") as urls:
                urls.writelines(f"{shop}/product/kettle-{number}\n" for number in range(pages))
            if pages == sizes[0]:
                measure("bare aiohttp", pages, bare_client, folder)
            first, second = (measure(f"night {day}", pages, night, folder, day) for day in (1, 2))
            size = measure("reading the day", pages, read_ours, folder)
            if pages == sizes[0]:
                assert measure("reading with warcio", pages, read_with_warcio, folder) == size
            print(f"A page is {size // pages} bytes. Night 2 moved {second / first:.1%} of night 1's bytes.\n")
    server.kill()


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000])
