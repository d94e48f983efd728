"""`stocktake serve [--home DIR] [--port N]`"""

from __future__ import annotations

import argparse
import os
import sys

from stocktake.cli._common import add_home, port


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_home(parser)
    parser.add_argument("--port", metavar="N", type=port, default=3434, help="default: 3434; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="where to listen; beyond loopback, set $STOCKTAKE_TOKEN")
    parser.add_argument(
        "--allow", metavar="HOST", action="append", default=[], help="also fetch from this host[:port]; may be repeated"
    )


def run(arguments: argparse.Namespace) -> int:
    from stocktake.semantic.scrapers.store import load_library
    from stocktake.semantic.service.app import TOKEN_VARIABLE, create_app, listen, make_server
    from stocktake.storage import open_store

    store, token = open_store(arguments.home), os.environ.get(TOKEN_VARIABLE, "").strip() or None
    library = load_library(store)
    app = create_app(store, arguments.allow, token)
    with listen(arguments.host, arguments.port, token) as listener:
        host, number = listener.getsockname()[:2]
        address = f"http://{f'[{host}]' if ':' in host else host}:{number}"
        print(f"Serving the API, /sparql and the proxy at {address}/", flush=True)
        print(f"Sites: {len(library.shops)}. Imported scrapers: {len(library.imported)}.", file=sys.stderr)
        if not library.shops and not arguments.allow:
            print(
                f"No page can be fetched yet: {store.location} has no site, and no --allow was given.", file=sys.stderr
            )
        make_server(app).run([listener])
    return 0
