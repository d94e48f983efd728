import gzip
import time
from datetime import date

import pytest

from stocktake.errors import InputError, StocktakeError
from stocktake.knowledge.base import KnownProduct
from stocktake.knowledge.icecat import client
from stocktake.knowledge.snapshots import load_knowledge, take_snapshot
from stocktake.sites.model import Icecat, KnowledgeSource
from stocktake.storage.local import LocalStore
from tests.knowledge.icecat_server import serving

INDEX = "/export/freexml/EN/files.index.xml.gz"
SECRETS = {"TOKEN": "s3cret", "PASSWORD": "pw"}.get


class Mirror:
    def __init__(self, server, store):
        self.server, self.store, self.entries, self.day = server, store, {}, 0

    def document(self, body):
        return f'<!DOCTYPE I SYSTEM "{self.server.url}/a.dtd"><ICECAT-interface>{body}</ICECAT-interface>'.encode()

    def put(self, id, weight="540 g", updated=1, more='Supplier_id="1" Catid="11" On_Market="1"'):
        self.entries[id] = (
            f'<file path="s/{id}.xml" Product_ID="{id}" Updated="{updated}" {more}>'
            '<EAN_UPCS><EAN_UPC Value="036000291452"/></EAN_UPCS></file>'
        )
        self.server.files[INDEX] = gzip.compress(
            self.document(f"<files.index>{''.join(self.entries.values())}</files.index>")
        )
        self.server.files[f"/s/{id}.xml"] = self.document(
            f'<Product Code="1" ID="{id}" Prod_id="Z{id}-B" Name="Z{id}"><Category><Name Value="Cameras"/></Category>'
            '<ProductRelated><Product ID="99"><Supplier Name="Other"/></Product></ProductRelated>'
            f'<ProductFeature Presentation_Value="{weight}"><Feature><Name Value="Weight"/></Feature></ProductFeature>'
            '<ProductFeature Presentation_Value="Y"><Feature><Name Value="Flash"/></Feature></ProductFeature>'
            '<ProductFeature/><EANCode/><EANCode EAN="4006381333931"/><Supplier Name="Acme"/></Product>'
        )

    def night(self, strict=True, **settings):
        self.day += 1
        self.server.asked.clear()
        source = KnowledgeSource(icecat=Icecat(**{"base_url": self.server.url, "token": "${TOKEN}"} | settings))
        take_snapshot(self.store, source, date(2025, 5, self.day), SECRETS, strict=strict)
        return list(load_knowledge(self.store, [source], date(2025, 5, self.day), exclude_site="me"))

    def weights(self, **settings):
        return {product.id: product.features["Weight"] for product in self.night(**settings)}


@pytest.fixture
def icecat(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)
    with serving() as server:
        mirror = Mirror(server, LocalStore(tmp_path))
        mirror.put("1")
        yield mirror


def test_a_sheet_becomes_a_product_with_no_dtd_loaded_and_no_secret_stored(icecat):
    gtins, features = ("4006381333931", "0036000291452"), {"Weight": "540 g", "Flash": "Yes"}
    assert icecat.night() == [KnownProduct("1", "Acme Z1", "Acme", "Z1-B", gtins, "Cameras", features, "icecat")]
    assert icecat.server.asked == [INDEX, "/s/1.xml"]
    assert not any(b"s3cret" in icecat.store.read(key) for key in icecat.store.keys("knowledge"))


def test_only_changed_sheets_are_fetched_again(icecat):
    icecat.put("2")
    icecat.put("3")
    icecat.night()
    icecat.put("2", "600 g", updated=2)
    icecat.put("3", more='Quality="REMOVED"')
    assert icecat.weights() == {"1": "540 g", "2": "600 g"}
    assert icecat.server.asked == [INDEX, "/s/2.xml"]
    icecat.night()
    assert icecat.server.asked == [INDEX]
    assert len(icecat.store.keys("knowledge/sources")) == 2


def test_an_error_after_http_200_keeps_the_old_sheet_until_it_can_be_fetched(icecat, caplog):
    icecat.night()
    icecat.put("1", "600 g", updated=2)
    icecat.server.files["/s/1.xml"] = icecat.document('<Product Code="-1" ID="??" ErrorMessage="Not released"/>')
    assert icecat.weights() == {"1": "540 g"}
    assert "Not released" in caplog.text
    icecat.put("1", "600 g", updated=2)
    assert icecat.weights() == {"1": "600 g"}


def test_429_is_waited_out(icecat):
    icecat.server.failures["/s/1.xml"] = [(429, {"Retry-After": "1"}), (503, {}), (200, {"Content-Length": "9"})]
    start = time.monotonic()
    assert icecat.weights() == {"1": "540 g"}
    assert time.monotonic() - start >= 1


@pytest.mark.parametrize(
    ("failures", "body", "message"),
    [
        ([(500, {})] * 10, None, "5 attempts: HTTP 500"),
        ([(429, {"Retry-After": "86400"})] * 2, None, "a pause of 86400 s"),
        ([(401, {})] * 2, None, "refused the account"),
        ([], b"<I><files.index><file", "cannot be read"),
        ([], b'<I><Product Code="-1" ErrorMessage="IP not allowed"/></I>', "IP not allowed"),
        ([], b"<html/>", "lists no products"),
        ([], b'<!DOCTYPE I [<!ENTITY e "1">]><I><file path="s/1.xml" Product_ID="&e;"/></I>', "entities"),
    ],
    ids=range(7),
)
def test_a_failing_index_says_why_and_leaves_the_last_snapshot(icecat, failures, body, message):
    icecat.night()
    icecat.server.failures[INDEX] = list(failures)
    icecat.server.files[INDEX] = body
    with pytest.raises(StocktakeError, match=message):
        icecat.night()
    assert icecat.weights(strict=False) == {"1": "540 g"}


def test_an_outage_part_way_keeps_what_was_fetched_and_stops_asking(icecat):
    for id in range(2, 80):
        icecat.put(str(id))
    icecat.server.failures = {f"/s/{id}.xml": [(500, {})] * 5 for id in range(1, 78)}
    assert sorted(icecat.weights()) == ["78", "79"]
    assert "/s/1.xml" not in icecat.server.asked


def test_credentials_do_not_follow_a_redirect_to_another_server(icecat):
    with serving() as other:
        icecat.server.failures[INDEX] = [(302, {"Location": other.url + INDEX})]
        with pytest.raises(StocktakeError, match="not given the credentials"):
            icecat.night()
        assert other.asked == []


def test_a_password_and_an_index_that_is_not_gzipped(icecat):
    icecat.server.token = "Basic YW5uOnB3"
    icecat.server.files[INDEX.removesuffix(".gz")] = gzip.decompress(icecat.server.files.pop(INDEX))
    assert icecat.weights(token=None, username="ann", password="${PASSWORD}") == {"1": "540 g"}


@pytest.mark.parametrize(("token", "message"), [(None, "needs an account"), ("${ABSENT}", "ABSENT. cannot be read")])
def test_missing_credentials_are_named_before_any_request(icecat, token, message):
    with pytest.raises(InputError, match=message):
        icecat.night(token=token)
    assert icecat.server.asked == []


def test_choosing_by_brand_category_and_number(icecat):
    icecat.put("2", more='Supplier_id="2" Catid="11" On_Market="1"')
    icecat.put("3", more='Supplier_id="2" Catid="20" On_Market="0"')
    icecat.server.files["/export/freeurls/supplier_mapping.xml"] = icecat.document(
        '<SupplierMapping supplier_id="2" name="Zenit"><Symbol>Zenit Ltd</Symbol></SupplierMapping>'
    )
    icecat.server.files["/export/freexml/refs/CategoriesList.xml.gz"] = icecat.document(
        '<Category ID="11"><Name Value="Cameras"/><ParentCategory ID="10"/></Category>'
        '<Category ID="10"><Name Value="Photo"/></Category>'
    )
    assert list(icecat.weights(brands="zenit ltd")) == ["2", "3"]
    assert list(icecat.weights(categories="Photo")) == ["1", "2"]
    assert list(icecat.weights(categories=20)) == ["3"]
    assert list(icecat.weights(max_products=1)) == ["2"]
    with pytest.raises(InputError, match="the nearest is 'Cameras'"):
        icecat.night(categories="camreas")


@pytest.mark.shared
def test_real_samples(icecat, shared):
    samples = {path.name: path.read_bytes() for path in (shared / "data/formats/icecat").iterdir()}
    files = icecat.server.files
    files[INDEX] = samples["daily.index.xml"]
    files["/export/freeurls/supplier_mapping.xml"] = samples["supplier_mapping.xml.gz"]
    files["/export/freexml/refs/CategoriesList.xml.gz"] = samples["CategoriesList.xml"]
    with pytest.raises(StocktakeError, match="none of the 6 sheets"):
        icecat.night()
    paths = sorted(icecat.server.asked[1:])
    files.update(
        zip(paths, (samples[name] for name in sorted(samples) if name.startswith(("error", "product"))), strict=False)
    )
    files["/export/freexml.int/EN/3827.xml"] = samples["product-acer.xml"]
    products = {product.brand.lower(): product for product in icecat.night()}
    assert sorted(products) == ["acer", "hp", "iiyama"]
    assert all(len(product.features) > 30 and product.mpn and product.category for product in products.values())
    assert (products["hp"].mpn, products["hp"].gtins[0]) == ("4RR22EA", "0193015166462")
    assert products["hp"].features["Bildschirmdiagonale"] == "60,5 cm (23.8 Zoll)"
    assert "3827" in [product.id for product in icecat.night(brands="Acer")]
    with pytest.raises(InputError, match="the nearest is"):
        icecat.night(categories="no such thing")
