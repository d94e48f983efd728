from decimal import Decimal

import pytest

from stocktake.annotate.fields.judge import judge_fields
from tests.annotate.fields.pages import BUY, page


@pytest.mark.parametrize("model", ["RS831", "RM500", "RS 4", "R 1250", "500 TL", "<span>RS831</span>"])
def test_a_model_number_is_not_the_price(model):
    record = judge_fields(page(f"<p>1.052,90 €*</p>{BUY}", name=f"Borex Bohrhammer {model}", lang="de"))
    assert (record.price, record.currency) == (Decimal("1052.90"), "EUR")


@pytest.mark.parametrize("body", ["", "<p>The Borex RS831 drills.</p>", "<p>Model: <b>RM500</b></p>"])
def test_nor_where_the_page_has_no_price(body):
    assert judge_fields(page(body + BUY, name="Borex Hammer RS831")).price is None


@pytest.mark.parametrize(
    ("name", "body"),
    [("Gift Card RM50", "<p>RM50</p>"), ("Desk Lamp - RM50", ""), ("Hammer RM500", '<p class="price">RM50</p>')],
)
def test_a_price_may_look_like_a_model_number(name, body):
    record = judge_fields(page(body + BUY, name=name))
    assert (record.price, record.currency) == (50, "MYR")
