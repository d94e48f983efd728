"""`stocktake add URL`"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from stocktake.cli._common import output_file, positive, progress_bars
from stocktake.errors import InputError

_TRIAL_PAGES = 25
_SHOWN = (
    "SELECT name, price, currency, availability FROM products ORDER BY product_id LIMIT 5",
    "SELECT section, name, value FROM specs WHERE product_id = (SELECT min(product_id) FROM specs) LIMIT 10",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the shop's homepage or sitemap")
    parser.add_argument("--name", help="the site's name (default: from the address)")
    parser.add_argument("--kb", metavar="FILE", type=Path, help="a knowledge base")
    parser.add_argument("--pages", metavar="N", type=positive, default=_TRIAL_PAGES, help="default: %(default)s")
    parser.add_argument(
        "--sites", metavar="DIR", type=Path, help="site files (default: $STOCKTAKE_SITES or include/sites)"
    )


def run(arguments: argparse.Namespace) -> int:
    from stocktake.cli import main
    from stocktake.pipeline.runner import run_site
    from stocktake.pipeline.summary import found_lines
    from stocktake.sites.files import default_sites_folder, dump_site, site_for_url, site_from_data
    from stocktake.storage import open_store

    keys = site_for_url(arguments.url).model_dump(exclude_defaults=True)
    keys |= {"name": arguments.name or keys["name"], "knowledge": arguments.kb and str(arguments.kb)}
    site = site_from_data(keys, "the arguments", Path())
    path = (arguments.sites or default_sites_folder()) / f"{site.name}.yaml"
    if path.exists():
        raise InputError(f"{path} exists already; edit it, or give another --name")
    crawl = site.crawl.model_copy(update={"max_fetches": 4 * arguments.pages})
    with tempfile.TemporaryDirectory() as home:
        with progress_bars() as progress:
            trial = site.model_copy(update={"crawl": crawl})
            result = run_site(open_store(home), trial, limit=arguments.pages, progress=progress)
        print(f"A trial of {site.name}: {result.status}" + (f", because {result.reason}." if result.reason else "."))
        print("\n".join(found_lines(result)))
        if not result.details["published"]:
            print("No site file was written.")
            return 1
        for query in _SHOWN:
            main(["sql", "--home", home, query])
    with output_file(path) as draft:
        draft.write_text(dump_site(site), encoding="utf-8")
    print(f"Wrote {path}. For the whole catalog, run `stocktake run {path}` or switch on its DAG.")
    return 0
