"""What later nights cost, and whether they stay right: `python -m benchmarks.refresh PART`.

cost: a first night, an unchanged one, one with changes and one with a new token in every reply.
month: 30 nights with changes. The listings stop following the shop on the 21st.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import duckdb

from stocktake.archive.store import Archive
from stocktake.pipeline.job import today
from stocktake.pipeline.runner import run_site
from stocktake.storage import open_store
from tests.crawl.refresh.changing_shop import ChangingShop

LYING_FROM = 21


def wrong_rows(home: Path, shop: ChangingShop) -> int:
    """Products whose row is missing, is not fresh, or has another price or stock than the shop, and surplus rows."""
    with duckdb.connect(home / "catalog.duckdb", read_only=True) as catalog:
        rows = catalog.sql("SELECT url, price, availability = 'InStock' FROM products WHERE seen").fetchall()
    found, truth = {urlsplit(url).path: (price, in_stock) for url, price, in_stock in rows}, shop.truth()
    return sum(found.get(path) != truth.get(path) for path in found.keys() | truth.keys())


def summary_of(home: Path, day: date) -> dict:
    return Archive(open_store(home), "shop").day(day).summary


def cpu_of_run(home: Path, day: date) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "stocktake", "run", home / "shop.yaml", "--home", home, "--date", str(day)]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cost(shop: ChangingShop, home: Path, share: float) -> None:
    (home / "shop.yaml").write_text(f"name: shop\nsource: {shop.url}/\n")
    print("| Night | Refreshed by | Requests a product | Pages stored | CPU s | Of the first's | Wrong rows |")
    print("|---" * 7 + "|")
    first = None
    for number, name in enumerate(("First", "Unchanged", "Changes", "Tokens appear", "New tokens")):
        if name == "Changes":
            shop.change(share)
        shop.has_tokens = "tokens" in name.lower()
        shop.seen.clear()
        seconds = cpu_of_run(home, day := today() + timedelta(days=number))
        first, summary = first or seconds, summary_of(home, day)
        spent = f"{len(shop.seen) / len(shop.items):.3f} | {summary['stored']} | {seconds:.1f} | {seconds / first:.2f}"
        print(f"| {name} | {summary['refresh']['by']} | {spent} | {wrong_rows(home, shop)} |", flush=True)


def month(shop: ChangingShop, home: Path, share: float) -> None:
    print("| Night | Status | Refreshed by | Requests a product | Wrong rows | Why |\n" + "|---" * 6 + "|")
    for number in range(1, 31):
        if number == LYING_FROM:
            shop.freeze_listings()
        shop.change(share)
        shop.seen.clear()
        run = run_site(open_store(home), shop.site(), day := today() + timedelta(days=number))
        refresh, requests = summary_of(home, day)["refresh"], len(shop.seen) / len(shop.items)
        result = f"{requests:.3f} | {wrong_rows(home, shop)} | {refresh['why']}"
        print(f"| {number} | {run.status} | {refresh['by']} | {result} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("cost", "month"))
    parser.add_argument("--products", type=int, default=3000)
    parser.add_argument(
        "--share", type=float, default=0.02, help="of the prices, and of the stock, that change a night"
    )
    parser.add_argument("--feed", action="store_true", help="give the shop a feed in Shopify's format")
    parser.add_argument("--no-badges", action="store_true", help="keep stock off the cards, so that no night is cheap")
    options = parser.parse_args()
    with (
        ChangingShop(options.products, options.feed, not options.no_badges) as shop,
        tempfile.TemporaryDirectory() as home,
    ):
        {"cost": cost, "month": month}[options.part](shop, Path(home), options.share)


if __name__ == "__main__":
    main()
