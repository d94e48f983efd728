"""A whole first night of `stocktake run`, on demo shops of two sizes: `python -m benchmarks.scale [PAGES PAGES]`."""

import multiprocessing
import os
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import duckdb

from stocktake.demo.shop import DemoShop


def serve(products: int, pipe: Connection) -> None:
    with DemoShop(products) as shop:
        pipe.send([shop.product_url(product) for product in shop.products])
        pipe.recv()


def night(products: int) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds of all its processes, and the MiB of the largest."""
    pipe, far_end = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(products, far_end), daemon=True)
    server.start()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "urls.txt").write_text("\n".join(pipe.recv()))
        (site := Path(folder, "shop.yaml")).write_text("name: shop\nsource: urls.txt\n")
        command = [sys.executable, "-m", "stocktake", "run", str(site), "--home", f"{folder}/home"]
        quiet = [
            (os.POSIX_SPAWN_OPEN, stream, f"{folder}/log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            for stream in (1, 2)
        ]
        started = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
        wall = time.perf_counter() - started
        assert status == 0, Path(folder, "log").read_text()
        with duckdb.connect(f"{folder}/home/catalog.duckdb", read_only=True) as catalog:
            assert catalog.sql("SELECT count(price) FROM products").fetchall() == [(products,)]
        stored = sum(path.stat().st_size for path in Path(folder, "home/catalog").rglob("*.parquet")) / products
    server.kill()
    cpu, mib = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"| {products} | {wall:.0f} | {cpu:.0f} | {mib:.0f} | {stored:.0f} |", flush=True)
    return wall, cpu, mib


def main() -> None:
    print("| Pages | Wall s | CPU s | Peak MiB | Parquet bytes a product |\n|---|---|---|---|---|")
    small, large = (night(int(size)) for size in sys.argv[1:] or (10_000, 100_000))
    wall, cpu, memory = (after / before for before, after in zip(small, large, strict=True))
    print(f"\nWall time grew {wall:.1f} times, CPU time {cpu:.1f} times and peak memory {memory:.2f} times.")


if __name__ == "__main__":
    main()
