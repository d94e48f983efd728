"""`stocktake view [--home DIR] [--port N]`"""

from __future__ import annotations

import argparse

from stocktake.cli._common import add_home, port


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_home(parser)
    parser.add_argument("--port", metavar="N", type=port, default=3435, help="default: 3435; 0 takes a free one")


def run(arguments: argparse.Namespace) -> int:
    from stocktake.report.view.app import loopback_app
    from stocktake.semantic.service.app import listen, make_server
    from stocktake.storage import open_store

    store = open_store(arguments.home)
    with listen("127.0.0.1", arguments.port, None) as listener:
        print(f"Open http://127.0.0.1:{listener.getsockname()[1]}/ for {store.location}. Ctrl-C stops it.", flush=True)
        make_server(loopback_app(store), log_requests=False).run([listener])
    return 0
