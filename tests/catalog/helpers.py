"""Publishing made-up records and demo shops without the pipeline."""

import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from stocktake.catalog.database import open_catalog, rebuild
from stocktake.catalog.publish import publish_day
from stocktake.catalog.records import Observation, RecordWriter
from stocktake.cli import main
from stocktake.record import Record, Spec, Variant
from stocktake.text.quantities import parse_value


def night(number):
    return date(2026, 3, 1) + timedelta(number - 1)


def moment(number):
    return datetime.combine(night(number), datetime.min.time(), UTC) + timedelta(hours=2)


def spec(name, value, section=None):
    typed = parse_value(value)
    return Spec(name, value, section, None, *((typed.number, typed.unit, typed.boolean) if typed else ()))


def product(product_id, price="10.00", *, on=1, seen=True, **fields):
    fields = {"page_type": "product", "name": f"Product {product_id}", "currency": "EUR", **fields}
    record = Record(product_id, f"https://shop.example/{product_id}", price=price and Decimal(price), **fields)
    return Observation(product_id, record, moment(on), seen, "")


def failure(product_id, *, on=1):
    return Observation(product_id, Record(product_id, error="HTTP 500"), moment(on), False, "")


def observed(item, on=1):
    """What faultless extraction gives for a demo product."""
    same = ("name", "brand", "sku", "gtin", "mpn", "regular_price", "currency", "availability", "description")
    return product(
        str(item.id),
        item.price,
        on=on,
        breadcrumbs=list(item.breadcrumbs),
        images=[f"https://shop.example/{item.id}.png"],
        specs=[spec(s.name, s.value, s.section) for s in item.specs],
        variants=[Variant(dict(v.options), v.sku, price=v.price, availability=v.availability) for v in item.variants],
        **{name: getattr(item, name) for name in same},
    )


def write(store, observations):
    key = f"staged/{uuid.uuid4().hex}.parquet"
    with store.writing(key) as path, RecordWriter(path) as writer:
        for observation in observations:
            writer.add(observation)
    return key


def publish(store, number, observations, site="shop", **options):
    key = write(store, observations)
    count = publish_day(store, site, night(number), [key], rules_version="1", **options)
    store.delete(key)
    return count


def rows(store, query):
    rebuild(store)
    with open_catalog(store) as catalog:
        return catalog.execute(query).fetchall()


def command(store, capsys, *words):
    """The exit status, and all that the command printed."""
    status = main([*map(str, words), "--home", store.location])
    return status, "".join(capsys.readouterr())
