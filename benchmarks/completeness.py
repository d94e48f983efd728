"""How honest discovery's estimate is, on saved shops from which listings and sitemaps are removed at random.

    python -m benchmarks.completeness FOLDER [--trials 8] [--only NAME ...] [--work DIR]

FOLDER holds NAME.tar.xz and NAME.gold.jsonl for each shop. A trial removes each listing page and each sitemap file with
one probability, drawn between 0 and 0.8. The true share is that of the labelled products which links or the sitemap
lead to in the whole mirror. A trial is honest if the estimate is within 0.05 of it, or if there is none. It falls
behind if it finds less than 97% of what a breadth-first crawl of the damaged shop reaches.
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.mirrors import HOME, Mirror

COLUMNS = ("trials", "lost over 5%", "estimated", "known incomplete", "cannot tell", "dishonest", "behind")


def removable(mirror):
    """Of the last crawl, the files of sitemaps, and of pages that are no products and link to one."""
    kept = {*mirror.products, *map(mirror.file_at, (HOME, HOME + "index.htm"))}
    summaries = ((url, mirror.reader.summaries.get(url)) for url in mirror.answered)
    listings = {
        mirror.file_at(url)
        for url, summary in summaries
        if summary and any(mirror.file_at(link) in mirror.products for link in summary.links if link.startswith(HOME))
    }
    sitemaps = {mirror.file_at(url) for url in mirror.answered if ".xml" in url}
    return sorted((listings | sitemaps) - kept - {None})


def trials(mirror, count):
    """Each trial's true share and discovery."""
    mirror.removed = set()
    whole = mirror.reachable | mirror.found(mirror.discover())
    files = removable(mirror)
    for seed in range(count):
        chance = random.Random(f"{mirror.name} {seed}")
        rate = chance.uniform(0, 0.8)
        mirror.removed = {name for name in files if chance.random() < rate}
        discovery = mirror.discover()
        yield len(mirror.found(discovery) & whole) / len(whole), discovery
    mirror.removed = set()


def is_honest(share, discovery):
    return discovery.estimated_share is None or abs(discovery.estimated_share - share) <= 0.05


def tally(share, discovery):
    unknown = "known incomplete" if discovery.complete is False else "cannot tell"
    outcome = unknown if discovery.estimated_share is None else "estimated"
    return {"trials": 1, "lost over 5%": share < 0.95, outcome: 1, "dishonest": not is_honest(share, discovery)}


def show(name, counts):
    print(f"{name:20}", *(f"{int(counts[column]):{len(column)}}" for column in COLUMNS), sep="  ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=8, help="for each shop (default: 8)")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--work", type=Path, help="keeps the unpacked shops and their summaries for the next run")
    options = parser.parse_args()
    total = Counter()
    print(f"{'':20}", *COLUMNS, sep="  ")
    with tempfile.TemporaryDirectory() as scratch:
        for archive in sorted(options.folder.glob("*.tar.xz")):
            if options.only and archive.name.partition(".")[0] not in options.only:
                continue
            mirror, counts = Mirror(archive, options.work or scratch), Counter()
            for share, discovery in trials(mirror, options.trials):
                counts.update(tally(share, discovery))
                reached = mirror.breadth_first()
                if (of_those := len(mirror.found(discovery) & reached)) < 0.97 * len(reached):
                    counts["behind"] += 1
                    print(f"  {of_those} found of the {len(reached)} that links reach, in {discovery.fetches} fetches")
                if not is_honest(share, discovery):
                    print(f"  {share:.3f} found, {discovery.estimated_share} estimated: {discovery.evidence}")
            mirror.reader.save()
            total.update(counts)
            show(mirror.name, counts)
    show("all", total)


if __name__ == "__main__":
    main()
