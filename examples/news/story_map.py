"""The most commented stories of a graph on a map: one HTML file that loads nothing else."""

import math
from html import escape
from pathlib import Path

from pyoxigraph import Store

MOST_COMMENTED = """
PREFIX dc: <http://purl.org/dc/elements/1.1/>
PREFIX loc: <http://www.daml.org/experiment/ontology/location-ont#>
PREFIX sioc: <http://rdfs.org/sioc/ns#>
SELECT ?url ?title ?place ?comments
WHERE { ?url a sioc:Post ; dc:title ?title ; sioc:num_replies ?comments . OPTIONAL { ?url loc:location ?place } }
ORDER BY DESC(?comments) LIMIT 10
"""
PLACES = {  # Latitude and longitude.
    "Buenos Aires": (-34.6, -58.4),
    "Madrid": (40.4, -3.7),
    "Melbourne": (-37.8, 145.0),
    "Mumbai": (19.1, 72.9),
    "Nairobi": (-1.3, 36.8),
    "Tokyo": (35.7, 139.7),
    "Winnipeg": (49.9, -97.1),
}
_UNITS = 4  # To a degree, as in land.svg.
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2733; max-width: 72rem; margin: 1.5rem auto; padding: 0 1rem }
body > svg { width: 100%; background: #e3eef5; border-radius: 8px }
.land { fill: #fbfaf5; stroke: #b9c4cc }
circle { fill: #c8401e; fill-opacity: .85; stroke: #fff; stroke-width: 2 }
a:hover circle, a:focus circle { fill: #1d2733 }
text { text-anchor: middle; font-size: 17px }
.rank { fill: #fff; font-weight: 700; dominant-baseline: central }
li:target { background: #fde9c8 }
small { color: #566573 }
"""


def most_commented(turtle: Path) -> list[dict]:
    store = Store()
    store.load(path=turtle)
    names = ("url", "title", "place", "comments")
    return [{name: row[name].value if row[name] else "" for name in names} for row in store.query(MOST_COMMENTED)]


def map_page(stories: list[dict]) -> str:
    most = max((int(story["comments"]) for story in stories), default=0) or 1
    markers = [_marker(rank, story, most) for rank, story in enumerate(stories, 1) if story["place"] in PLACES]
    items = [
        f'<li id="story-{rank}"><b>{escape(story["title"])}</b> <small>{escape(story["place"])}'
        f"{'' if story['place'] in PLACES else ' (not on the map)'}, {int(story['comments']):,} comments</small>"
        for rank, story in enumerate(stories, 1)
    ]
    land = Path(__file__).with_name("land.svg").read_text()
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>The most commented sport stories</title><style>{_STYLE}</style>"
        f'<h1>The most commented sport stories</h1><svg viewBox="-720 -340 1440 580">{land}{"".join(markers)}</svg>'
        f"<ol>{''.join(items)}</ol><small>Coastlines: Natural Earth.</small></html>"
    )


def _marker(rank: int, story: dict, most: int) -> str:
    latitude, longitude = PLACES[story["place"]]
    radius = max(11, 36 * math.sqrt(int(story["comments"]) / most))
    return (
        f'<a href="#story-{rank}" transform="translate({longitude * _UNITS:g} {-latitude * _UNITS:g})">'
        f'<title>{escape(story["title"])}</title><circle r="{radius:.0f}"/><text class="rank">{rank}</text>'
        f'<text y="{radius + 19:.0f}">{escape(story["place"])}</text></a>'
    )
