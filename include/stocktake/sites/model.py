"""The keys of a site file. docs/site-files.md explains them."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

SourceKind = Literal["homepage", "sitemap", "urls", "folder", "warc"]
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

    @model_validator(mode="after")
    def _exactly_one(self) -> Source:
        if sum(bool(value) for _, value in self) != 1:
            raise ValueError("give exactly one of homepage, sitemap, urls, folder or warc")
        return self

    @property
    def kind(self) -> SourceKind:
        return next(key for key, value in self if value)  # type: ignore[misc]

    @property
    def is_live(self) -> bool:
        return self.kind not in {"folder", "warc"}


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


class Variants(Settings):
    embedded: bool = True
    click: bool = False
    max_combinations: int = Field(default=100, gt=0)


class Quality(Settings):
    min_precision: Share = 0.85
    min_recall: Share = 0.85
    min_field_agreement: Share = 0.8
    max_product_drop: Share = 0.2
    max_pairs_drop: Share = 0.25
    max_empty_rise: Share = 0.15
    max_price_shift: float = Field(default=0.04, gt=0)
    max_errors: Share = 0.2
    min_evidence: int = Field(default=3, gt=0)  # Pages. With fewer, a figure is unknown.
    repairs: int = Field(default=2, ge=0, le=5)


class Site(Settings):
    name: Name
    source: Source
    knowledge: Annotated[tuple[KnowledgeSource, ...], BeforeValidator(_as_list)] = ()
    schedule: str | None = "0 2 * * *"
    currency: Annotated[str, AfterValidator(_valid_currency)] | None = None
    locale: str | None = None
    retention_days: int | None = Field(default=None, gt=0)
    crawl: Crawl = Crawl()
    variants: Variants = Variants()
    quality: Quality = Quality()
