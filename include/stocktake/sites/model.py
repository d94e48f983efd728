"""The keys of a site file. docs/site-files.md explains them."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

SourceKind = Literal["homepage", "sitemap", "urls", "folder", "warc", "price_list"]
Share = Annotated[float, Field(ge=0, le=1)]


def _as_list(value: Any) -> Any:
    return value if isinstance(value, (list, tuple)) else [value]


def _valid_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", name) or ".." in name:
        raise ValueError("use up to 100 letters, digits, '_', '-' or '.', starting with a letter or digit")
    return name


def _valid_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error
    return pattern


def _valid_currency(code: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", code):
        raise ValueError("use a three-letter ISO 4217 code, such as EUR")
    return code.upper()


def _valid_field(field: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w{0,63}", field):
        raise ValueError("a field's name is one word of letters, digits and '_'")
    if field.lower() in {"url", "source", "page_type", "attributes", "custom", "provenance", "error"}:
        raise ValueError(f"{field} is not extracted by a rule, so it cannot be overridden")
    return {"image": "images"}.get(field.lower(), field.lower())


Name = Annotated[str, AfterValidator(_valid_name)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Patterns = Annotated[tuple[Annotated[str, AfterValidator(_valid_pattern)], ...], BeforeValidator(_as_list)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)


class Source(Settings):
    """Exactly one of these. Paths are absolute once the site file has been read."""

    homepage: str | None = None
    sitemap: str | None = None
    urls: str | tuple[str, ...] | None = None  # A file or address that lists URLs, or the URLs themselves.
    folder: str | None = None
    warc: str | None = None
    price_list: str | None = None

    @model_validator(mode="after")
    def _exactly_one(self) -> Source:
        if sum(bool(value) for _, value in self) != 1:
            raise ValueError("give exactly one of homepage, sitemap, urls, folder, warc or price_list")
        return self

    @property
    def kind(self) -> SourceKind:
        return next(key for key, value in self if value)  # type: ignore[misc]

    @property
    def is_live(self) -> bool:
        return self.kind not in {"folder", "warc", "price_list"}

    @property
    def host(self) -> str | None:
        """The host that a run loads, where the site file shows it. Sites on one host take turns."""
        location = getattr(self, self.kind)
        address = location[0] if isinstance(location, tuple) else location
        return urlsplit(address).netloc.rpartition("@")[2].lower().removeprefix("www.") or None


class Icecat(Settings):
    """Credentials may hold `${…}` references; see `sites.secrets`."""

    language: str = "EN"
    username: str | None = None
    password: str | None = None
    token: str | None = None
    categories: Texts = ()
    brands: Texts = ()
    max_products: int = Field(default=10_000, gt=0)
    base_url: str = "https://data.icecat.biz"


class KnowledgeSource(Settings):
    """A file or Icecat. Sites that give the same source share its snapshots."""

    file: str | None = None
    icecat: Icecat | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _exactly_one(self) -> KnowledgeSource:
        if bool(self.file) == bool(self.icecat):
            raise ValueError("give either a file or icecat")
        return self


class Crawl(Settings):
    delay: float | None = Field(default=None, ge=0)  # Seconds between requests to a host. Default: by the address.
    concurrency: int = Field(default=8, gt=0, le=256)  # The most that adaptive concurrency may reach per host.
    max_pages: int | None = Field(default=None, gt=0)  # Product pages per night.
    max_fetches: int | None = Field(default=None, gt=0)  # Fetches for discovery per night.
    sitemaps: bool = True
    watch: Texts = ()  # URLs or product ids that are fetched first.
    include: Patterns = ()
    exclude: Patterns = ()
    hosts: Texts = ()  # Further hosts that belong to the shop.
    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    proxy: str | None = None
    contact: str | None = None  # Added to the user agent.
    render: Literal["auto", "always", "never"] = "auto"
    refresh: Literal["auto", "pages", "listings"] = "auto"


class Variants(Settings):
    embedded: bool = True
    click: bool = False
    max_combinations: int = Field(default=100, gt=0)


class Override(Settings):
    """A person's correction of one field: a selector, or an example from which the rule is induced."""

    field: Annotated[str, AfterValidator(_valid_field)]
    action: Literal["set", "add", "exclude"] = "set"
    css: str | None = None
    xpath: str | None = None
    attribute: str | None = None
    json_path: str | None = None
    regex: str | None = None
    example: str | None = None
    page: str | None = None  # Where the example stands: a URL, or a saved page's file name.

    @model_validator(mode="after")
    def _says_one_thing(self) -> Override:
        selects = any((self.css, self.xpath, self.json_path, self.regex))
        if self.css and self.xpath:
            raise ValueError("give css or xpath, not both")
        if self.attribute and not (self.css or self.xpath):
            raise ValueError("attribute needs css or xpath, to find its element")
        if bool(self.example) != bool(self.page):
            raise ValueError("an example needs both example (the value) and page (where it stands)")
        if self.example and (selects or self.action != "set"):
            raise ValueError("an example stands alone, with no selector or action")
        if self.example and self.field in {"specs", "variants"}:
            raise ValueError(f"{self.field} takes a selector, not an example")
        if not (selects or self.example or self.action == "exclude"):
            raise ValueError("give css, xpath, regex, json_path or an example")
        return self


class Quality(Settings):
    min_precision: Share = 0.85
    min_recall: Share = 0.85
    min_field_agreement: Share = 0.8
    max_product_drop: Share = 0.2
    max_pairs_drop: Share = 0.2
    max_empty_rise: Share = 0.15
    max_field_loss: Share = 0.2
    max_price_shift: float = Field(default=0.04, gt=0)
    max_errors: Share = 0.2
    max_held: Share = 0.2
    max_in_doubt: Share = 0.03
    min_confirmed: Share = 0
    min_evidence: int = Field(default=3, gt=0)  # Pages. With fewer, a figure is unknown.
    repairs: int = Field(default=2, ge=0, le=5)

    @property
    def repair_rounds(self) -> int:
        """Even with repair off, a backfill may turn to the rules of its day, and induction may be forced."""
        return max(self.repairs, 1)


class Notifier(Settings):
    """An Airflow notifier, by its import path."""

    notifier: str
    arguments: dict[str, Any] = {}


class Airflow(Settings):
    retries: int = Field(default=2, ge=0)
    retry_seconds: float = Field(default=120, ge=0)
    timeout_hours: float = Field(default=12, gt=0)  # For each task.
    shard_pages: int = Field(default=20_000, gt=0)
    on_failure: Annotated[tuple[Notifier, ...], BeforeValidator(_as_list)] = ()


class PriceListFormat(Settings):
    """What `stocktake load` takes as flags."""

    columns: dict[str, str] = {}  # Heading: field.
    decimal_mark: Literal[".", ","] | None = None


class Site(Settings):
    name: Name
    source: Source
    knowledge: Annotated[tuple[KnowledgeSource, ...], BeforeValidator(_as_list)] = ()
    schedule: str | None = "0 2 * * *"
    currency: Annotated[str, AfterValidator(_valid_currency)] | None = None
    locale: str | None = None
    retention_days: int | None = Field(default=None, gt=0)
    price_list: PriceListFormat = PriceListFormat()
    rates: str | None = None  # A file of exchange rates, loaded with each run.
    crawl: Crawl = Crawl()
    variants: Variants = Variants()
    quality: Quality = Quality()
    overrides: Annotated[tuple[Override, ...], BeforeValidator(_as_list)] = ()
    airflow: Airflow = Airflow()
