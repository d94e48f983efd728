import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktake.text.quantities import TypedValue, guess_locale, parse_value, same_value


@pytest.mark.parametrize(
    ("text", "locale", "number", "unit"),
    [
        ("18 MP", None, 18, "MP"),
        ("18 Mpx", None, 18, "MP"),
        ("18 millions de pixels", "fr", 18, "MP"),
        ("1800万像素", "zh", 18, "MP"),
        ("1,2 kg", None, 1200, "g"),
        ("1,200 g", "en", 1200, "g"),
        ("1,200 kg", "de", 1200, "g"),
        ("1.200 g", "pt-BR", 1200, "g"),
        ("1.200 kg", "de-CH", 1200, "g"),
        ("1.200 kg", "vi-x-point", 1200, "g"),
        ("1\u202f200,5 g", "fr", 1200.5, "g"),
        ("0,125 l", None, 125, "ml"),
        ("1.5 kg", "de", 1500, "g"),
        ("ca. 540 g", "de", 540, "g"),
        ("250 г", "ru", 250, "g"),
        ("32 Ом", "ru", 32, "Ω"),
        ("3000 мА·ч", "ru", 3000, "mAh"),
        ("５００ｍｌ", "ja", 500, "ml"),
        ("1 To", "fr", 1000, "GB"),
        ("2,4 GHz", None, 2.4e9, "Hz"),
        ('15.6"', None, 396.24, "mm"),
        ("5,5 polegadas", "pt", 139.7, "mm"),
        ("3 1/2 in.", "en", 88.9, "mm"),
        ('1½"', "en", 38.1, "mm"),
        ("60,5 cm (23.8 Zoll)", "de", 605, "mm"),
        ("1 lb 4 oz", "en", 566.9904625, "g"),
        ("1 gallon", "en-GB", 4546.09, "ml"),
        ("-5 °C", None, -5, "°C"),
        ("212 °F", None, 100, "°C"),
        ("2 años", "es", 24, "month"),
        ("45 Nm", None, 45, "N·m"),
        ("7 nm", None, 7e-6, "mm"),
        ("12 m²", None, 12, "m²"),
        ("3x", None, 3, "x"),
        ("12", None, 12, None),
    ],
)
def test_quantities_come_in_the_base_unit(text, locale, number, unit):
    assert parse_value(text, locale) == TypedValue(pytest.approx(number), unit)


@pytest.mark.parametrize(("text", "value"), [("Oui", True), ("NÃO", False), ("есть", True), ("✗", False), ("有", True)])
def test_booleans(text, value):
    assert parse_value(text) == TypedValue(boolean=value)


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        *(
            (text, None)
            for text in ["1,200 g", "1.200", "4G", "4K", "5M", "2 in 1", "10 x 20 cm", "5-8 kg", "1080p", ""]
        ),
        *((text, None) for text in ["4006381333931", "007", "1.2.3", '1/2.3"', "16 GB DDR4", "up to 5 kg", "Black"]),
        ("2 kg (5 kg)", None),
        ("1.200 kg", "fr"),
        ("1.200 kg", "pt-x-mixed"),
        ("2020 г.", "ru"),
        ("2023年", "zh"),
    ],
)
def test_what_is_ambiguous_or_no_single_quantity_is_null(text, locale):
    assert parse_value(text, locale) is None


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("18 MP", "18 millions de pixels"),
        ("1,2 kg", "1200 g"),
        ("Yes", "Ja"),
        ("Li-Ion", "li ion"),
        ("10 x 20 x 3 cm", "100x200x30mm"),
        ("10cm x 20cm x 3cm", "3 × 10 × 20 cm"),
        ("10cmx20cm", "100 x 200 mm"),
        ("3.9 x 7.9 in", "10 x 20 cm"),
        ('15.6"', "39,6 cm"),
        ("1.2 lb", "540 g"),
        ("1 TB", "1024 GB"),
        ("20 Hz - 20 kHz", "20–20000 Hz"),
        ("8GB DDR4", "DDR4, 8 Go"),
        ("SD, SDHC", "SDHC / SD"),
        ("1,000 mAh", "1000 mAh"),
    ],
)
def test_same_values(a, b):
    assert same_value(a, b) and same_value(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("32 GB", "64 GB"),
        ("1.2 kg", "12 kg"),
        ("1 kg", "1020 g"),
        ("1 lb", "600 g"),
        ("12", "12 kg"),
        ("5 V", "5 W"),
        ("Yes", "No"),
        ("-5 °C", "5 °C"),
        ("1920 x 1080", "1080 x 1920"),
        ("DDR4", "DDR5"),
        ("A+", "A"),
        ("> 5 m", "< 5 m"),
        ("4006381333931", "4006381333948"),
        ("USB 2 x, HDMI 1 x", "USB 1 x, HDMI 2 x"),
    ],
)
def test_different_values(a, b):
    assert not same_value(a, b) and not same_value(b, a)


def test_each_value_is_read_in_its_own_locale():
    assert same_value("1.200 g", "1,200 g", "de", "en")
    assert not same_value("1.200 g", "1.2 g", "de", "en")


@pytest.mark.parametrize(
    ("lang", "texts", "locale"),
    [
        ("pt_br", [], "pt-BR"),
        (None, ["Blue"], None),
        ("en", ["Вес", "250 г", "Цвет"], "ru"),
        ("en", ["Gewicht", "Farbe", "Höhe", "Nein"], "de"),
        ("de", ["1.5 kg", "2.4 GHz", "15.6 Zoll"], "de-x-point"),
        ("pt", ["1,5 kg", "2,4 GHz", "5.5 pol", "1.2 GHz"], "pt-x-mixed"),
        ("{{ lang }}", ["1,5 kg", "2,4 GHz", "3,5 mm"], "und-x-comma"),
    ],
)
def test_guess_locale(lang, texts, locale):
    assert guess_locale(lang, texts) == locale


@given(st.text(alphabet="0123456789.,' -/xkgin\"°½²٣e()", max_size=30) | st.text(max_size=20))
def test_any_text_is_read_without_failing_and_equals_itself(text):
    value = parse_value(text)
    assert value is None or value.boolean is not None or math.isfinite(value.number)
    assert same_value(text, f" {text} ")


@given(st.integers(1, 10**6))
def test_grams_and_kilograms_agree(grams):
    assert parse_value(f"{grams / 1000:.3f} kg".replace(".", ","), "de") == parse_value(f"{grams:,} g", "en")
