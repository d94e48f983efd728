"""The labelled pages of ../shared/data, as documents."""

import gzip
import json
import tarfile
from functools import cache

from stocktake.html.document import Document
from stocktake.html.page import Page


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def labelled(folder, step=1):
    for row in rows(folder / "gold.jsonl")[::step]:
        body = gzip.decompress((folder / "pages" / f"{row['id']}.html.gz").read_bytes())
        yield row, Document(Page(row["id"], row.get("url"), body))


@cache
def mirror_pages(shared):
    """Each page of the WooCommerce mirror, by path."""
    with tarfile.open(shared / "data/shops/atsurgical.tar.xz") as archive:
        files = (member for member in archive if member.name.endswith("/index.html"))
        bodies = {file.name[len("atsurgical") : -len("index.html")]: archive.extractfile(file).read() for file in files}
    return {path: Page(path, f"http://shop.example{path}", body) for path, body in bodies.items()}
