"""`stocktake demo`"""

from __future__ import annotations

import argparse
import signal
import threading
from contextlib import suppress

from stocktake.cli._common import output_file, positive
from stocktake.demo.pages import DESIGNS
from stocktake.demo.shop import DemoShop


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8470, help="0 picks a free one (default: %(default)s)")
    parser.add_argument(
        "--design", choices=DESIGNS, default="classic", help="modern is a redesign; broken shows no prices or specs"
    )
    parser.add_argument("--products", type=positive, default=40, metavar="N", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives a rival shop with other prices")
    parser.add_argument("--kb-out", metavar="FILE", help="write a knowledge base for half the products, as JSONL")


def run(arguments: argparse.Namespace) -> int:
    shop = DemoShop(arguments.products, arguments.seed, arguments.port, design=arguments.design)
    if arguments.kb_out:  # Before listening, so that whoever waits for the port finds the file.
        with output_file(arguments.kb_out) as path:
            shop.write_knowledge(path)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with shop, suppress(KeyboardInterrupt):
        print(f"Serving {len(shop.products)} products at {shop.url} (Ctrl-C stops)", flush=True)
        threading.Event().wait()
    print(f"Answered {len(shop.requests)} requests")
    return 0
