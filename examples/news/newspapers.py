"""Two invented newspapers on loopback. They hold the same kinds of facts and share no markup."""

import threading
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Story(NamedTuple):
    category: str
    title: str
    place: str
    author: str
    comments: int


COURIER = [
    Story("Politics", "Ferry subsidy survives a second vote", "Oslo", "I. Dahl", 640),
    Story("Sport", "Keeper scores in the ninth added minute", "Madrid", "R. Soler", 412),
    Story("Culture", "A lost puppet opera is staged again", "Prague", "H. Malik", 35),
    Story("Sport", "Marathon record falls by four seconds", "Nairobi", "W. Kamau", 268),
    Story("Business", "Sport shoes lead a rise in exports", "Hanoi", "L. Pham", 51),
    Story("Sport", "Qualifier takes the title in five sets", "Melbourne", "J. Okafor", 530),
    Story("Politics", "Mayors agree on a night tram", "Lisbon", "T. Reis", 77),
    Story("Sport", "Curling final is decided by a measure", "Winnipeg", "A. Roy", 44),
]
TRIBUNE = [
    Story("Sport", "Derby ends 4-4 after a floodlight failure", "Buenos Aires", "M. Ibarra", 1204),
    Story("Sport", "Last wicket holds out for a draw", "Mumbai", "S. Rao", 351),
    Story("Sport", "Rookie wins on the final day of the tournament", "Tokyo", "K. Mori", 129),
    Story("Politics", "Stadium budget goes back to committee", "Cairo", "N. Fahmy", 902),
    Story("Science", "Tagged albatross rounds the globe", "Cape Town", "P. Naidoo", 88),
    Story("Science", "Glacier radar finds a hidden lake", "Reykjavik", "E. Jonsdottir", 23),
]
_PER_PAGE = 5


def courier_pages():
    """Semantic HTML with classes, a category on each card, and a front page in two parts."""

    def page(body):
        return f"<!doctype html><title>Harbour Courier</title><body><header>Harbour Courier</header>{body}"

    pages, cards = {}, []
    for number, story in enumerate(COURIER, 1):
        path, title = f"/courier/story/{number}", escape(story.title)
        cards.append(
            f'<li class="card"><span class="kicker">{story.category}</span><h2><a href="{path}">{title}</a></h2>'
        )
        pages[path] = page(
            f'<article><span class="kicker">{story.category}</span><h1>{title}</h1>'
            f'<p class="byline">{story.author} | {story.place}</p><p>The full report follows.</p>'
            f'<a class="comments" data-count="{story.comments}" href="#comments">Join the talk</a></article>'
        )
    older = '<a rel="next" href="?page=2">Older</a>'
    pages["/courier/"] = page(f"<ul>{''.join(cards[:_PER_PAGE])}</ul>{older}")
    pages["/courier/?page=2"] = page(f"<ul>{''.join(cards[_PER_PAGE:])}</ul>")
    return pages


def tribune_pages():
    """Layout tables with no headings. Only the stylesheet tells a headline from any other link."""

    def page(body):
        head = '<title>Evening Tribune</title><link rel="stylesheet" href="/tribune/t.css">'
        return f"<html><head>{head}</head><body><table>{body}</table></body></html>"

    pages = {"/tribune/t.css": "body { font: 13px serif } .x7 { font-size: 24px } .x2 { color: #900 }"}
    desks = {}
    for number, story in enumerate(TRIBUNE, 1):
        path, title = f"/tribune/read.php?id={number}", escape(story.title)
        links = f'<a class="x7" href="{path}">{title}</a><br><a href="/tribune/print.php?id={number}">Print</a><br>'
        desks[story.category] = desks.get(story.category, "") + links
        pages[path] = page(
            f'<tr><td><b>{story.category} desk</b><tr><td><span class="x7">{title}</span>'
            f'<tr><td><span class="x2">{story.place}</span> - The full report follows. <i>Filed by {story.author}</i>'
            f"<tr><td>Readers have sent {story.comments} letters about this."
        )
    pages["/tribune/"] = page("".join(f"<tr><td><b>{name} desk</b><td>{links}" for name, links in desks.items()))
    return pages


@contextmanager
def serve(pages):
    """Serve {path: text} on a free loopback port. The server has `.url` and `.requests`, the paths asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            body = pages.get(self.path, "Not found").encode()
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Type", f"text/{'css' if self.path.endswith('.css') else 'html'}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
