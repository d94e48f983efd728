from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktake.text.currencies import code_in_place, meanings_of, share_a_sign
from stocktake.text.prices import holds_price, machine_price, parse_price


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("$1,299.00", "1299.00", None),
        ("US$ 5", "5", "USD"),
        ("$20 CAD", "20", "CAD"),
        ("R$ 2.199,99", "2199.99", "BRL"),
        ("3.350 €", "3350", "EUR"),
        ("1\u202f299,00\xa0€", "1299.00", "EUR"),
        ("12€99", "12.99", "EUR"),
        ("€ 49,-", "49", "EUR"),
        ("1.198,- kr", "1198", None),
        ("CHF 1’049.95", "1049.95", "CHF"),
        ("₹1,23,456.50", "123456.50", "INR"),
        ("KD 12.500", "12.500", "KWD"),
        ("Rp 1.250.000", "1250000", "IDR"),
        ("1 030 р.", "1030", None),
        ("８，８００円（税込）", "8800", "JPY"),
        ("\u200f١٬٢٤٩٫٥٠ ر.س\u200f", "1249.50", "SAR"),
        ("₹१,२९९", "1299", "INR"),
        ("£47⁹⁹", "47.99", "GBP"),
        ("$.75", "0.75", None),
        ("0,125 €", "0.125", "EUR"),
        ("-20% 2 for £8.50", "8.50", "GBP"),
        ("TOP 10 for 9 zł", "9", "PLN"),
    ],
)
def test_reads_prices_as_shops_write_them(text, amount, currency):
    assert parse_price(text) == (Decimal(amount), currency)


@pytest.mark.parametrize("text", ["", "Call us", "50%", "25.12.2026", "9" * 40])
def test_what_is_no_price_gives_none(text):
    assert parse_price(text).amount is None


def test_the_decimal_mark_settles_only_what_the_digits_leave_open():
    assert parse_price("3.350", ".").amount == Decimal("3.35")
    assert parse_price("3.350", ",").amount == 3350
    assert parse_price("3.35", ",").amount == Decimal("3.35")


@pytest.mark.parametrize(
    ("value", "text"),
    [("3.350", "3.35"), (19.9, "19.90"), (500.0, "500"), (19.990000000000002, "19.99"), ("1.299,00", "1299.00")],
)
def test_in_markup_a_dot_is_the_decimal_mark(value, text):
    assert str(machine_price(value)) == text


@pytest.mark.parametrize("value", [None, True, "-1", {}, float("nan")])
def test_markup_without_a_price(value):
    assert machine_price(value) is None


@given(
    st.integers(1, 10**10),
    st.sampled_from([",.", ".,", " ,", "'.", "\xa0,"]),
    st.sampled_from(["{} €", "€{}", "EUR {}", "Preis: {}€ *"]),
)
def test_any_amount_survives_any_locale(cents, marks, pattern):
    amount = Decimal(cents) / 100
    assert parse_price(pattern.format(f"{amount:,.2f}".translate(str.maketrans(",.", marks)))) == (amount, "EUR")


@given(st.text("0123456789.,' €$%-٣²³R\u200f", max_size=24))
def test_no_text_gives_an_impossible_amount(text):
    amount = parse_price(text).amount
    assert amount is None or 0 <= amount < 10**15


@pytest.mark.parametrize(
    ("sign", "host", "language", "code"),
    [
        ("$", "a.com", "en", "USD"),
        ("$", "a.com.au", "en-US", "AUD"),
        ("$", "a.com", "fr-CA", "CAD"),
        ("$", "a.co", "en", "USD"),
        ("kr", "a.com", "da", "DKK"),
        ("kr", "a.com", "en", None),
        ("¥", "a.cn", None, "CNY"),
        ("¥", "a.com", "ja", "JPY"),
        ("¥", "a.com", "en", None),
        ("元", "a.com", "zh-Hant", "TWD"),
        ("Rs.", "a.com", "en-US", None),
        ("Rs.", "a.com.pk", "en-US", "PKR"),
        ("Rs", "a.com", "en-IN", "INR"),
        ("₨", "a.com", "ne", "NPR"),
        ("руб.", "a.by", "ru", "BYN"),
        ("руб.", "a.com", "ru", "RUB"),
        ("$", "a.com", "pt", "USD"),
        ("€", "a.com", None, "EUR"),
        ("pts", "a.com", "en", None),
    ],
)
def test_a_shared_sign_is_read_by_its_place(sign, host, language, code):
    assert code_in_place(sign, host, language) == code


def test_a_shared_sign_gives_its_candidates_and_no_currency():
    assert set(meanings_of("kr.")) == {"SEK", "NOK", "DKK", "ISK"}
    assert parse_price("Rs. 499") == (499, None)


@pytest.mark.parametrize(
    "text",
    ["12 990 Ft", "Rp 150.000", "49,90 lei", "RM 129", "฿590", "12,000원", "199 TL", "₪ 120", "500 ₴", "Rs. 499"],
)
def test_a_price_is_known_in_any_currency(text):
    assert holds_price(f"Gift box: {text}")


@pytest.mark.parametrize("text", ["12 ft", "TOP 10", "19.99", "20%", "Price in €", "4 GB RAM"])
def test_other_numbers_are_no_prices(text):
    assert not holds_price(text)


def test_currencies_that_look_alike():
    assert share_a_sign("USD", "CAD")
    assert not share_a_sign("USD", "EUR")
