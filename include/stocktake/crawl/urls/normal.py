"""One spelling for each URL, and one key for all the URLs that are surely the same page."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from stocktake import limits

_TRACKING = re.compile(
    r"utm_\w+|(?:pk|mtm|hsa)_\w+|gclid|gclsrc|[gw]braid|gad_source|dclid|fbclid|msclkid|[yt]t?clid|igshid|srsltid"
    r"|mc_[ce]id|_g[al]|_hs(?:enc|mi)|_(?:pos|sid|ss|psq|fid)|pr_(?:prod_strat|rec_id|rec_pid|ref_pid|seq)"
    r"|phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|xtcsid|modsid|force_sid|cfid|cftoken|session_?id",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/]*|/\((?:[A-Z]\(\w+\))+\)(?=/)", re.IGNORECASE)
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})?")
_UNRESERVED = re.compile(r"[A-Za-z0-9_.~-]")
_KEPT = "%/:@!$&'()*+,;=?[]"
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)$", re.IGNORECASE)
# `#!lamps` names a page of a script application. So does `#/lamps`, but after a product's slug it only chooses a size.
_ROUTE = re.compile(r"[^?#]*(?:/(?:[A-Za-z]*|index\.html?)|(?=#!))(#(?:!/?|/)[^/#][^#]*)")
_ALREADY_NORMAL = re.compile(
    r"https?://[a-z0-9.-]+(?::(?!443/)(?:[1-9]\d{2,3}|[1-5]\d{4}))?(?:/(?!\.)[\w.~,-]*)+", re.ASCII
)
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|js|json|xml|rss|atom|txt|csv|pdf|docx?|xlsx?|pptx?|ics"
    r"|zip|gz|rar|7z|exe|dmg|apk|mp[34]|mov|avi|webm|wav|woff2?|ttf|eot)$",
    re.IGNORECASE,
)


class UrlParts(NamedTuple):
    origin: str
    path: str
    query: tuple[str, ...]  # Each `name=value`, as written.

    @property
    def segments(self) -> list[str]:
        return [segment for segment in self.path.split("/") if segment]

    @property
    def url(self) -> str:
        return self.origin + self.path + ("?" + "&".join(self.query) if self.query else "")

    def without(self, names: Collection[str]) -> UrlParts:
        return self._replace(query=tuple(pair for pair in self.query if name_of(pair) not in names))


def name_of(pair: str) -> str:
    return pair.partition("=")[0]


def split_url(url: str) -> UrlParts:
    """The parts of a normalised URL. Any other text is split as well as it can be."""
    address, _, query = url.partition("?")
    scheme_end = address.find("://")
    slash = address.find("/", scheme_end + 3 if scheme_end >= 0 else 0)
    origin, path = (address, "/") if slash < 0 else (address[:slash], address[slash:])
    return UrlParts(origin, path, tuple(filter(None, query.split("&"))) if query else ())


def normalise(url: str, inert: Collection[str] = ()) -> str | None:
    """The URL without tracking, sessions, `inert` parameters or a fragment that is no route. None if it is no URL."""
    if len(url) > limits.URL_LENGTH:
        return None
    if _ALREADY_NORMAL.fullmatch(url):
        return url
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname or "", parts.port
        host = host if host.isascii() else host.encode("idna").decode()
    except ValueError:
        return None
    if parts.scheme not in {"http", "https"} or not _HOST.fullmatch(host):
        return None
    host = f"[{host}]" if ":" in host else host
    if port is not None and port != (443 if parts.scheme == "https" else 80):
        host += f":{port}"
    path = _without_dots(_PATH_SESSION.sub("", _escaped(parts.path)))
    pairs = [pair for pair in _escaped(parts.query).split("&") if pair] if parts.query else []
    kept = [pair for pair in pairs if name_of(pair) not in inert and not _TRACKING.fullmatch(name_of(pair))]
    normal = UrlParts(f"{parts.scheme}://{host}", path, tuple(dict.fromkeys(kept))).url
    if route := route_of(url):
        normal += "#" + _escaped(route[1:])
    return normal if len(normal) <= limits.URL_LENGTH else None


def route_of(url: str) -> str:
    """The fragment with its `#`, if it is a hash route."""
    found = _ROUTE.fullmatch(url.strip()) if "#" in url else None
    return found[1] if found else ""


def page_key(url: str) -> str:
    """Of a normalised URL: equal for http and https, www, a closing slash, an index file and any parameter order."""
    origin, path, query = split_url(url)
    key = origin.partition("://")[2].removeprefix("www.") + _INDEX_FILE.sub("", path).rstrip("/")
    return key + "?" + "&".join(sorted(query)) if query else key


def is_file(url: str) -> bool:
    """Whether the URL names an image, a download or the like."""
    return bool(_NOT_A_PAGE.search(split_url(url).path))


def _escaped(text: str) -> str:
    if "%" in text:
        text = _ESCAPE.sub(_one_escape, text)
    return quote(text, safe=_KEPT, errors="replace")


def _one_escape(match: re.Match[str]) -> str:
    if not match[1]:
        return "%25"
    character = chr(int(match[1], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()


def _without_dots(path: str) -> str:
    if "/." not in path:
        return path or "/"
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if segments[-1] in {".", ".."} else kept)
