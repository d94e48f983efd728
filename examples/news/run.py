"""The most commented sport stories of two newspapers, on a map: `python examples/news/run.py [FOLDER]`."""

import argparse
import shlex
import sys
from pathlib import Path

from newspapers import courier_pages, serve, tribune_pages
from story_map import map_page, most_commented

from stocktake.cli import main as stocktake

HERE = Path(__file__).parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("news-map"), help="default: news-map")
    folder = parser.parse_args().folder
    with serve(courier_pages()) as courier, serve(tribune_pages()) as tribune:
        command = [
            *("scrape", f"{courier.url}/courier/", f"{tribune.url}/tribune/"),
            *("--scraper", str(HERE / "courier.yarf"), "--scraper", str(HERE / "tribune.ttl")),
            *("--type", "sioc:Post", "--where", "dc:subject=Sport", "--out", str(folder / "sport.ttl")),
        ]
        print("$ stocktake", shlex.join(command), flush=True)
        if status := stocktake(command):
            return status
    stories = most_commented(folder / "sport.ttl")
    for story in stories:
        print(f"{story['comments']:>6}  {story['title']} ({story['place']})")
    (folder / "map.html").write_text(map_page(stories), encoding="utf-8")
    print(f"Open {folder / 'map.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
