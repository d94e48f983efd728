"""`stocktake cluster`: each URL's pattern, from the URLs alone."""

from __future__ import annotations

import argparse
import sys
from collections import Counter

from stocktake.cli._common import output_file
from stocktake.crawl.urls.clusters import UrlClusters
from stocktake.crawl.urls.lists import read_url_file, with_scheme
from stocktake.crawl.urls.normal import normalise

_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", metavar="URLS.txt", help="a URL on each line; a CSV or XLSX file will do too")
    parser.add_argument("--out", required=True, metavar="FILE.tsv", help="gets each URL, a tab and its pattern")


def run(arguments: argparse.Namespace) -> int:
    listed = read_url_file(arguments.urls)
    normal = {url: normalise(with_scheme(url)) or url for url in listed.urls}
    clusters = UrlClusters()
    for url in sorted(set(normal.values())):
        clusters.add(url)
    sizes: Counter[str] = Counter()
    with output_file(arguments.out) as path, path.open("w", encoding="utf-8", newline="\n") as out:
        for url in listed.urls:
            pattern = clusters.pattern(normal[url])
            sizes[pattern] += 1
            out.write(f"{url}\t{pattern}\n")
    for pattern, size in sizes.most_common(_SHOWN):
        print(f"{size:>8}  {pattern}", file=sys.stderr)
    if listed.skipped:
        print(f"Lines with no URL: {len(listed.skipped)}, such as {listed.skipped[0][:80]!r}", file=sys.stderr)
    print(f"{sizes.total()} URLs in {len(sizes)} clusters, written to {arguments.out}", file=sys.stderr)
    return 0
