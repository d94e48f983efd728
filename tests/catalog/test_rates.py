import zipfile
from datetime import date

import pytest

from stocktake.catalog.rates import read_rates
from stocktake.errors import InputError

DAY = date(2026, 3, 13)
XML = """<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01"
    xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref"><Cube><Cube time='2026-03-13'>
    <Cube currency='USD' rate='1.125'/><Cube currency='GBP' rate='0.85'/></Cube></Cube></gesmes:Envelope>"""


def read(tmp_path, text, **options):
    (tmp_path / "rates.txt").write_text(text)
    return [rate[:4] for rate in read_rates(tmp_path / "rates.txt", DAY, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "Date, USD, GBP, \n13 March 2026, 1.125, 0.85, \n",
        "Date,USD,CYP,GBP,\n2026-03-13,1.125,N/A,0.85,\n",
        "Kurse\n\nDatum;usd;gbp\n13.03.2026;1,125;0,85\n",
        "Date\tUSD\tGBP\n3/13/26\t1.125\t0.85\n",
        "From,To,Exchange rate,Day\neur,usd,1.125,13-Mar-26\nEUR,GBP,8.5E-01,46094\nEUR,EUR,1,2026/03/13\n",
        "base,currency,rate\nEUR,USD,1.125\nEUR,GBP,0.85\n",
        XML,
    ],
)
def test_rates_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [(DAY, "EUR", "USD", 1.125), (DAY, "EUR", "GBP", 0.85)]


def test_the_ecbs_zip_and_another_base(tmp_path):
    with zipfile.ZipFile(tmp_path / "rates.zip", "w") as archive:
        archive.writestr("eurofxref-hist.csv", "Date,USD,\n2026-03-13,1.25,\n2026-03-12,1.2,\n")
    assert [rate.rate for rate in read_rates(tmp_path / "rates.zip", DAY)] == [1.25, 1.2]
    assert read(tmp_path, "currency;rate\nIDR;16.250,5\n", base="USD") == [(DAY, "USD", "IDR", 16250.5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,USD\n01/02/2026,1.1\n", "line 2: the date '01/02/2026' can be read in two ways"),
        ("Date,USD\nsoon,1.1\n", "'soon' is not a date"),
        ("Date,USD\n2026-03-13,1.125\n", "'1.125' can be read in two ways"),
        ("Date,USD\n2026-03-13,-1.1\n", "not a rate above zero"),
        ("Date,USD\n2026-03-13,1.1\n2026-03-13,1.2\n", "line 3: USD has two rates"),
        ("Date,EUR,GBP\n2026-03-13,0.9,0.8\n", "give the right --base"),
        ("currency,rate\nUSD,1.1\n", "no base currency"),
        ("base,currency,rate\nEUR,dollar,1.1\n", "not a currency code"),
        ("name,price\nA,1\n", "needs the columns base, currency and rate"),
        ("<html><body>Not found</body></html>", "holds no rates"),
        (XML[:-9], "not well-formed"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
