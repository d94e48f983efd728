import asyncio
import gzip
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from stocktake import limits
from stocktake.crawl.http import transport
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.http.pace import retry_after
from stocktake.errors import InputError
from stocktake.sites.model import Crawl
from tests.crawl.loopback import Answer, LoopbackResolver, Server, redirect

PAGE = "<html><h1>Kettle</h1></html>"
SECRETS = {"KEY": "top-secret-key"}.get


def fetch(start, *urls, resource=False, together=False, **settings):
    async def work():
        async with Fetcher(start, Crawl(**settings), SECRETS, resolver=LoopbackResolver()) as fetcher:
            ask = fetcher.resource if resource else fetcher.get
            asking = (ask(url if "/" not in url[:1] else start + url) for url in urls)
            return await asyncio.gather(*asking) if together else [await one for one in asking]

    return asyncio.run(work())


def outcomes(replies):
    return [reply.outcome for reply in replies]


def text(body):
    return Answer(body, headers={"Content-Type": "text/plain"})


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        ("User-agent: *\nDisallow: /a", "b"),
        ("\ufeffuser-agent: *\rdisallow: /\rallow: /a$", "a"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: STOCKTAKE/1.0\nDisallow: /b", "a"),
        ("User-agent: stock\nDisallow: /\n\nUser-agent: *\nDisallow: /b", "a"),
        ("User-agent: stocktake\nDisallow: /a\nUser-agent: x\nDisallow: /c\nUser-agent: stocktake\nDisallow: /b", ""),
        ("User-agent: *\nDisallow: /a\nAllow: /a\nSitemap: /map.xml\nDisallow: /%62", "a"),
        ("User-agent: *\nDisallow: /A", "ab"),
        ("User-agent: Stocktake\nCrawl-delay: 0\nUser-agent: x\nDisallow: /a", "b"),
        ("User-agent: Stocktake\nDisallow:\nCrawl-delay: 0\nUser-agent: x\nDisallow: /", "ab"),
        (Answer("", 403), "ab"),
        (redirect("/robots.txt"), "ab"),
        (Answer("", 500), ""),
    ],
)
def test_robots_txt(robots, allowed):
    with Server({"/robots.txt": text(robots) if isinstance(robots, str) else robots, "/a": PAGE, "/b": PAGE}) as server:
        fetch(server.url, "/a", "/b")
    assert server.paths == [f"/{name}" for name in allowed]


def test_an_allowed_index_file_does_not_open_its_folder():
    robots = text("User-agent: *\nAllow: /p/index.html\nUser-agent: x\nAllow: /\nUser-agent: *\nDisallow: /p/")
    with Server({"/robots.txt": robots}) as server:
        fetch(server.url, "/p/", "/p/index.html", "/q/")
    assert server.paths == ["/p/index.html", "/q/"]


def test_the_sitemaps_of_another_host_are_read_without_secrets_but_its_pages_are_not_the_shops():
    async def work():
        async with Fetcher(server.url, Crawl(headers={"X-Key": "${KEY}"}), SECRETS) as fetcher:
            before = await fetcher.get(other.url + "/child.xml")
            await fetcher.sitemaps()
            return before, await fetcher.get(other.url + "/child.xml"), fetcher.allows(other.url + "/a")

    with Server({"/child.xml": "<urlset/>"}) as other, Server() as server:
        server.routes["/robots.txt"] = text(f"Sitemap: {other.url}/index.xml")
        before, after, allowed = asyncio.run(work())
    assert (before.outcome, after.outcome, allowed) == ("disallowed", "ok", False)
    assert "top-secret" not in repr(other.seen)


def test_an_unreachable_robots_txt_is_a_failure_not_a_refusal():
    with Server({"/robots.txt": Answer("", 500)}) as server:
        (reply,) = fetch(server.url, "/a")
    assert reply.outcome == "failed" and "robots.txt cannot be read" in reply.error


@pytest.mark.parametrize(("robots", "settings"), [("User-agent: *\nCrawl-delay: 0.15", {}), ("", {"delay": 0.15})])
def test_requests_are_spaced(robots, settings):
    with Server({"/robots.txt": text(robots)}) as server:
        started = time.monotonic()
        fetch(server.url, "/a", "/b", "/c", together=True, **settings)
    assert all(request.at - started >= 0.15 * number for number, request in enumerate(server.seen))
    assert len(server.seen) == 4


def test_concurrency_grows_to_its_ceiling_and_no_further():
    lock, running, most = threading.Lock(), [0], [0]

    def slow(_):
        with lock:
            running[0] += 1
            most[0] = max(most[0], running[0])
        time.sleep(0.05)
        with lock:
            running[0] -= 1
        return PAGE

    with Server({"/a": slow}) as server:
        fetch(server.url, *["/a"] * 40, together=True, concurrency=5)
    assert 3 < most[0] <= 5


def test_retry_after_pauses_the_whole_host():
    with Server({"/a": [Answer("", 429, {"Retry-After": "1"}), PAGE], "/b": PAGE}) as server:
        assert outcomes(fetch(server.url, "/a", "/b", together=True, concurrency=1)) == ["ok", "ok"]
    assert all(request.at - server.seen[1].at >= 1 for request in server.seen[2:])


def test_shopifys_refusal_is_a_block_that_pauses_the_host():
    with Server({"/a": Answer("", 430, {"Retry-After": "1"}), "/b": PAGE}) as server:
        assert outcomes(fetch(server.url, "/a", "/b")) == ["blocked", "ok"]
    assert server.paths == ["/a", "/b"] and server.seen[2].at - server.seen[1].at >= 1


def test_a_shop_that_asks_for_a_day_is_left_alone():
    with Server({"/a": Answer("", 429, {"Retry-After": "86400"})}) as server:
        replies = fetch(server.url, *["/a"] * 6)
    assert all("Retry-After" in reply.error for reply in replies) and len(server.paths) == 3


def test_retry_after_in_all_its_forms():
    assert retry_after(formatdate(time.time() + 60, usegmt=True)) == pytest.approx(60, abs=5)
    values = ["7", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994", "soon", "-1", "nan", None]
    assert [retry_after(value) for value in values] == [7, 0, 0, None, None, None, None]


def test_faults_are_retried_with_growing_waits():
    packed = Answer(gzip.compress(PAGE.encode())[:-9], headers={"Content-Encoding": "gzip"})
    faults = [Answer(PAGE, fault="unframed-truncate"), Answer("", 503), Answer(PAGE, fault="truncate"), packed]
    with Server({"/a": [*faults, Answer(PAGE, fault="unframed")], "/b": [Answer(fault="reset"), PAGE]}) as server:
        assert [reply.body.decode() for reply in fetch(server.url, "/a", "/b")] == [PAGE, PAGE]
    waits = [later.at - earlier.at for earlier, later in pairwise(server.seen[2:6])]
    assert all(wait > least for wait, least in zip(waits, (0.04, 0.08, 0.16), strict=True))


def test_redirects_are_held_to_every_rule():
    with Server() as other, Server({"/robots.txt": text("User-agent: *\nDisallow: /private")}) as server:
        targets = ["/?add-to-cart=5", "/account/logout", "/private", "/sale/x", other.url, "file:///nowhere", "/6"]
        server.routes |= {f"/{number}": redirect(target) for number, target in enumerate(targets)}
        replies = fetch(server.url, *(f"/{number}" for number in range(7)), exclude="/sale/")
    assert outcomes(replies) == ["disallowed"] * 5 + ["refused"] * 2
    assert set(server.paths) == {f"/{number}" for number in range(7)} and other.connections == 0
    assert "more than 10 redirects" in replies[-1].error


def test_the_site_is_its_host_with_and_without_www():
    with Server({"/a": PAGE}) as server:
        urls = [f"http://{host}:{server.port}/a" for host in ("shop.example", "www.shop.example", "blog.shop.example")]
        replies = fetch(urls[0], *urls, delay=0, hosts=[url[:-2] for url in urls[:1]])
    assert outcomes(replies) == ["ok", "ok", "disallowed"]


def test_secrets_go_to_the_shop_alone_and_come_back_in_nothing():
    with Server({"/x.css": "h1{}"}) as other, Server({"/a.css": redirect(other.url + "/x.css")}) as server:
        server.routes["/echo"] = lambda request: request.headers["authorization"]
        settings = {
            "headers": {"Authorization": "Bearer ${KEY}"},
            "cookies": {"k": "${KEY}"},
            "contact": "me@a.example",
        }
        replies = fetch(server.url, "/a.css", "/echo", resource=True, **settings)
    assert server.seen[-1].headers["cookie"] == "k=top-secret-key"
    assert "top-secret" not in repr(other.seen) + repr(replies) and outcomes(replies) == ["ok", "ok"]
    agent = other.seen[0].headers["user-agent"]
    assert agent.startswith("Stocktake/") and "me@a.example" in agent and "Mozilla" not in agent


def test_only_the_first_pages_cookies_are_kept():
    def guarded(request):
        return (
            PAGE
            if "sid=1" in request.headers.get("cookie", "")
            else redirect("/", 302, **{"Set-Cookie": "sid=1; Path=/"})
        )

    with Server({"/": guarded, "/usd": Answer(PAGE, headers={"Set-Cookie": "currency=USD"}), "/a": PAGE}) as server:
        assert outcomes(fetch(server.url, "/", "/usd", "/a")) == ["ok"] * 3
    assert server.seen[-1].headers["cookie"] == "sid=1"


@pytest.mark.parametrize(
    ("cookie", "sent"),
    [
        ("a=1", ["a=1", "a=1"]),
        ('a="x y"; HttpOnly; Partitioned', ['a="x y"', 'a="x y"']),
        ("a=b/c==|{d}:e%20", ["a=b/c==|{d}:e%20"] * 2),
        ("a=deleted; Max-Age=0", [None, None]),
        ("a=deleted; Expires=Thu, 01 Jan 1970 00:00:01 GMT", [None, None]),
        ("a=1; Path=/admin", [None, "a=1"]),
        ("a=1; Domain=other.example", [None, None]),
        ("a=1; Secure", [None, None]),
    ],
)
def test_cookies_keep_their_attributes(cookie, sent):
    with Server({"/": Answer(PAGE, headers={"Set-Cookie": cookie})}) as server:
        fetch(server.url, "/", "/a", "/admin/b")
    assert [request.headers.get("cookie") for request in server.seen[2:]] == sent


def test_a_proxy_carries_the_requests():
    with Server() as shop, Server({f"{shop.url}/a": PAGE}) as proxy:
        (reply,) = fetch(shop.url, "/a", proxy=f"http://me:${{KEY}}@127.0.0.1:{proxy.port}")
    assert reply.outcome == "ok" and shop.connections == 0
    assert proxy.seen[-1].headers["proxy-authorization"] == "Basic bWU6dG9wLXNlY3JldC1rZXk="


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"headers": {"X": "${MISSING}"}}, "MISSING"),
        ({"headers": {"X": "a\r\nEvil: 1"}}, "line break"),
        ({"cookies": {"a b": "1"}}, "not a valid name"),
        ({"proxy": "socks5://me:${KEY}@proxy"}, "must be an http"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Fetcher("https://shop.example", Crawl(**settings), SECRETS)
    assert "top-secret" not in str(caught.value)


def test_limits_refuse_a_page_at_the_first_attempt():
    routes = {
        "/declared": Answer(headers={"Content-Length": limits.PAGE_BYTES + 1}),
        "/endless": Answer(bytes(limits.PAGE_BYTES + 1), fault="unframed"),
        "/bomb": Answer(gzip.compress(bytes(limits.MIB)) * 100, headers={"Content-Encoding": "gzip"}),
        "/film": Answer(headers={"Content-Type": "video/mp4", "Content-Length": 10**7}),
    }
    with Server(routes) as server:
        replies = fetch(server.url, *routes, "/" + "a" * limits.URL_LENGTH, "http://[", "mailto:a@b.example")
    assert outcomes(replies) == [*["refused"] * 3, "not_a_page", *["refused"] * 3] and server.paths == list(routes)
    assert "16 MiB" in replies[0].error and "32 MiB" in replies[2].error


def test_a_reply_that_never_ends_times_out(monkeypatch):
    monkeypatch.setattr(transport, "REQUEST_SECONDS", 1)
    with Server({"/a": Answer("<html>", headers={"Content-Length": 999})}) as server:
        (reply,) = fetch(server.url, "/a")
    assert (reply.outcome, reply.error) == ("failed", "no whole reply within 1 s")


@pytest.mark.parametrize("limit", ["DRIP_SECONDS", "REQUEST_SECONDS"])
def test_a_dripping_page_is_asked_for_once(monkeypatch, limit):
    monkeypatch.setattr(transport, limit, 1)
    with Server({"/a": Answer(PAGE * 100, fault="drip")}) as server:
        replies = fetch(server.url, "/a", "/a", "/a")
    assert outcomes(replies) == ["refused"] * 3 and server.paths == ["/a"]
    assert "too slowly" in replies[-1].error


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (Answer("no", 403), "blocked"),
        (Answer("", 503, {"cf-mitigated": "challenge"}), "blocked"),
        (Answer('<html><script src="https://ct.captcha-delivery.com/c.js"></script></html>'), "blocked"),
        (Answer("<html><title>Robot Check</title></html>"), "blocked"),
        (Answer("<html><title>Just a Moment Mug</title></html>"), "ok"),
        (Answer("<html><title>Access Denied</title>" + '<a href="/">Albums</a>' * 9 + "</html>"), "ok"),
    ],
)
def test_a_block_is_reported_as_one_and_not_retried(answer, outcome):
    with Server({"/a": answer}) as server:
        assert outcomes(fetch(server.url, "/a")) == [outcome]
    assert server.paths == ["/a"]
