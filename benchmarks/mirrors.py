"""A saved shop, replayed to discovery in this process. Each page is summarised once, however often it is crawled."""

import asyncio
import json
import pickle
import re
import tarfile
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from stocktake.crawl.discovery.discover import discover
from stocktake.crawl.discovery.page_summary import PageReader
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.http.robots import Robots
from stocktake.crawl.http.scope import Scope, parse_url
from stocktake.sites.model import Crawl, Source

HOME = "http://shop.example/"
LINK = re.compile(r"""<a\s[^>]*?href=["']([^"'#]+)|<loc>([^<]+)""")


class CachedReader(PageReader):
    def __init__(self, path):
        super().__init__()
        self._path = path
        self.summaries = pickle.loads(path.read_bytes()) if path.exists() else {}
        self._saved = len(self.summaries)

    def read(self, page, *, expects_product=False):
        if page.url not in self.summaries:
            self.summaries[page.url] = super().read(page)
        return self.summaries[page.url]

    def save(self):
        if len(self.summaries) != self._saved:
            self._path.write_bytes(pickle.dumps(self.summaries))


class Mirror:
    """A `Fetch`. `archive` is NAME.tar.xz, beside NAME.gold.jsonl; `work` keeps its files and summaries."""

    def __init__(self, archive, work):
        self.name = archive.name.partition(".")[0]
        self.folder = Path(work) / self.name
        if not self.folder.exists():
            with tarfile.open(archive) as tar:
                tar.extractall(work, filter="data")
        self.reader = CachedReader(Path(work) / f"{self.name}.pickle")
        self.removed = set()  # Files that answer 404.
        self.requests, self.answered = [], []  # The URLs of the last crawl, before and after redirects.
        self._files = {f"/{path.relative_to(self.folder)}" for path in self.folder.rglob("*") if path.is_file()}
        self._scope, self._robots = Scope(HOME, Crawl()), Robots(self._reply(HOME + "robots.txt"))
        self._allowed, self._links = {}, {}
        gold = list(map(json.loads, archive.with_name(f"{self.name}.gold.jsonl").read_text().splitlines()))
        self.products = {
            self.file_at(url): row["path"] for row in gold for url in (row["path"], *row.get("aliases", []))
        }
        self.reachable = {row["path"] for row in gold if row.get("reachable", True)}

    def discover(self, memory=None, policy=None, **settings):
        self.requests, self.answered = [], []
        source, crawl = Source(homepage=HOME), Crawl(**settings)
        return asyncio.run(discover(self, source, crawl, memory=memory, policy=policy, reader=self.reader))

    def found(self, discovery):
        """The labelled products among those that it gave."""
        return {self.products.get(self.file_at(product.url)) for product in discovery.products} - {None}

    def breadth_first(self):
        """The labelled products that a crawl of every link and sitemap entry reaches."""
        waiting, met = [HOME, HOME + "sitemap.xml", *self._robots.sitemaps], set()
        for url in waiting:
            name = self.file_at(url)
            if name and name not in met and name not in self.removed:
                met.add(name)
                waiting += self._links_in(name)
        return {self.products[name] for name in met & self.products.keys()}

    def _links_in(self, name):
        if name not in self._links:
            text = (self.folder / name[1:]).read_text(errors="replace")
            links = {unescape(link or entry).strip() for link, entry in LINK.findall(text)}
            urls = (urljoin(HOME + name[1:], link) for link in links if "[" not in link)
            self._links[name] = [url for url in urls if url.startswith(HOME) and self.allows(url)]
        return self._links[name]

    def file_at(self, url):
        parts = urlsplit(url)
        path, query = unquote(parts.path), unquote(parts.query)
        stem = path.rstrip("/")
        names = [f"{stem}?{query}", f"{stem}?{query}.html"] * bool(query) + [path, f"{stem}.html", f"{stem}/index.html"]
        return next((name for name in names if name in self._files), None)

    async def get(self, url, **_):
        self.requests.append(url)
        reply = self._reply(url) if self.allows(url) else Reply(url, url, outcome="disallowed", error="disallowed")
        self.answered.append(reply.url)
        return reply

    async def sitemaps(self):
        return self._robots.sitemaps

    def allows(self, url):
        if url not in self._allowed:
            try:
                self._allowed[url] = not self._scope.objection(parse_url(url)) and self._robots.allows(url)
            except ValueError:
                self._allowed[url] = False
        return self._allowed[url]

    def _reply(self, url):
        name = self.file_at(url)
        if name is None or name in self.removed:
            return Reply(url, url, 404, outcome="gone", error="HTTP 404")
        address, mark, query = url.partition("?")
        is_folder = name.endswith("/index.html") and not address.endswith(("/", "/index.html"))
        final = f"{address}/{mark}{query}" if is_folder else url
        is_page = not name.partition("?")[0].endswith((".xml", ".json", ".txt", ".css"))
        body = b"" if final in self.reader.summaries and final != HOME else (self.folder / name[1:]).read_bytes()
        return Reply(final, url, 200, {"content-type": "text/html" if is_page else "text/plain"}, body)
