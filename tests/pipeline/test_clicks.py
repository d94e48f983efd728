"""Click-through as a user turns it on: from the site file to the `variants` view, over three nights."""

import json
from datetime import timedelta

import yaml

from stocktake.cli import main
from stocktake.pipeline.job import today
from tests.crawl.loopback import Answer
from tests.crawl.refresh.night_shop import Shop, product_page
from tests.pipeline.shops import query

KETTLE = "/p/kettle-aa"
CONTROLS = """<form action="/cart/add"><label for=size>Size</label>
<select id=size><option value="">Choose<option>Small<option>Large</select>
<input name="quantity" value="1"><button>Add to cart</button></form>
<script>const size = document.getElementById('size');
size.onchange = async () => {
  const prices = await (await fetch('/prices')).json();
  document.querySelector('.price').textContent = '€' + prices[size.value]; };</script>"""


def prices(large):
    return Answer(json.dumps({"Small": "19.90", "Large": large}), headers={"Content-Type": "application/json"})


def test_clicked_variants_are_published_and_outlast_a_failed_visit(tmp_path):
    home, site_file = tmp_path / "home", tmp_path / "shop.yaml"

    def night(number):
        day = today() + timedelta(days=number)
        assert main(["run", str(site_file), "--home", str(home), "--date", str(day)]) == 0
        rows = query(home, "SELECT to_json(options), price::VARCHAR::DOUBLE FROM variants ORDER BY price")
        return [(json.loads(options), price) for options, price in rows]

    with Shop(3) as shop:
        shop.products[KETTLE] = product_page(0, body=CONTROLS)
        source = {"urls": [shop.url + path for path in shop.products]}
        site_file.write_text(yaml.safe_dump({"name": "shop", "source": source, "variants": {"click": True}}))
        shop.routes["/prices"] = prices("24.90")
        assert night(0) == [({"Size": "Small"}, 19.9), ({"Size": "Large"}, 24.9)]
        shop.routes["/prices"] = Answer("broken", 500)
        assert night(1) == [({"Size": "Small"}, 19.9), ({"Size": "Large"}, 24.9)]
        shop.routes["/prices"] = prices("26.50")
        assert night(2) == [({"Size": "Small"}, 19.9), ({"Size": "Large"}, 26.5)]
    assert not [path for path in shop.paths if path.startswith("/cart")]
