"""The peer of `benchmarks.fetching`: a spider for each shop, as a Scrapy user would write it."""

import json
import sys
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess


def text(selection) -> str | None:
    return " ".join(" ".join(selection.xpath(".//text()").getall()).split()) or None


def read_demo(response) -> dict:
    product = response.css("div.product")
    return {
        "name": text(product.css("h1")),
        "brand": product.css(".brand::text").get(),
        "sku": product.css(".sku::text").get(),
        "price": product.css(".price::text").re_first(r"[\d.,]+"),
        "regular_price": product.css(".old-price::text").re_first(r"[\d.,]+"),
        "availability": product.css(".stock::text").get(),
        "images": [response.urljoin(link) for link in product.css("#photo::attr(src)").getall()],
        "breadcrumbs": response.css(".breadcrumb a::text").getall()[1:],
        "description": text(product.css(".description")),
        "specs": [row.css("td::text").getall() for row in response.css("table.specs tr:not(.group)")],
        "variants": [[option.attrib["value"], text(option)] for option in product.css("option")],
    }


def read_woocommerce(response) -> dict:
    summary = response.css("div.entry-summary")
    variations = json.loads(summary.css("form::attr(data-product_variations)").get() or "[]") or []
    pictures = response.css("div.woocommerce-product-gallery__image a::attr(href)").getall()
    return {
        "name": text(summary.css("h1")),
        "sku": summary.css(".sku::text").get(),
        "price": summary.css("p.price bdi::text").get(),
        "regular_price": summary.css("p.price del bdi::text").get(),
        "availability": summary.css(".stock::text").get(),
        "images": [response.urljoin(link) for link in pictures],
        "breadcrumbs": response.css("nav.woocommerce-breadcrumb a::text").getall()[1:],
        "description": text(summary.css(".woocommerce-product-details__short-description")),
        "specs": [[text(row.css("th")), text(row.css("td"))] for row in response.css("table.shop_attributes tr")],
        "variants": [[each["attributes"], each["sku"], each["display_price"]] for each in variations],
    }


READERS = {"demo": read_demo, "mirror": read_woocommerce}


class Products(scrapy.Spider):
    name = "products"

    def parse(self, response):
        yield {"url": response.url, **READERS[self.shop](response)}


def main(shop: str, urls: str, out: str, concurrency: str) -> None:
    settings = {
        "CONCURRENT_REQUESTS": int(concurrency),
        "CONCURRENT_REQUESTS_PER_DOMAIN": int(concurrency),
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "FEEDS": {out: {"format": "jsonlines"}},
    }
    process = CrawlerProcess(settings)
    process.crawl(Products, shop=shop, start_urls=Path(urls).read_text().split())
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
