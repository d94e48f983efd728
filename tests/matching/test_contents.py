import duckdb
import pytest

from stocktake.matching.contents import contents, hint_pattern, pack_size, variant_contents


@pytest.mark.parametrize(
    ("name", "specs", "size"),
    [
        ("Batteries (12-Pack)", {}, 12),
        ("Socken 3er-Set", {}, 3),
        ("Cola 6x0,33 l", {}, 6),
        ("Cola 330 ml x 24", {}, 24),
        ("Lot de 4 verres", {}, 4),
        ("Twin pack toner", {}, 2),
        ("电池 4个装", {}, 4),
        ("Batteries", {"Pack size": "8"}, 8),
        ("Tray 20 x 30 cm", {}, None),
        ("Box of 500 g sweets", {}, None),
        ("Camera 10x zoom", {"Weight": "4"}, None),
        (None, None, None),
    ],
)
def test_pack_size(name, specs, size):
    assert pack_size(name, specs) == size


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Sealant 250 ml", (0.25, "l")),
        ("Cola 6x0,33 l", (1.98, "l")),
        ("Cola 330ml x 24", (7.92, "l")),
        ("Kaffee 500G, 3er Pack", (1.5, "kg")),
        ("Beans 1 lb (454 g)", (0.45359237, "kg")),
        ("Lotion 8 fl. oz", (0.2365882365, "l")),
        ("Tube 700c 3-pack", (3, "piece")),
        ("Lot de 4 verres", (4, "piece")),
        ("Tea bags 80 pcs 250 g", (80, "piece")),
        ("Tea bags 80 count, 250 g", (80, "piece")),
        ("Dog coat 5-10 kg", None),
        ("Shampoo 250 ml + conditioner 200 ml", None),
        ("Flour 1.500 kg", None),
        ("Wipes 60 pcs, pack of 4", None),
        ("Plasma TV TH-42PZ85U", None),
        ("Phone 5G 128G", None),
    ],
)
def test_contents_by_the_title(name, expected):
    assert contents(name) == (expected and pytest.approx(expected))
    assert not expected or duckdb.execute("SELECT regexp_matches(?, ?)", [name, hint_pattern()]).fetchone()[0]


def test_contents_by_specifications_and_options():
    assert contents("Oil", {"Füllmenge": "750 ml", "Weight": "1 kg"}) == (0.75, "l")
    assert contents("Rice", {"Pack size": "500 g"}) == (0.5, "kg")
    assert contents("Tent", {"Weight": "2 kg"}) is None
    assert variant_contents("Oil 250 ml", "Lemon, 1 l", {}) == (1, "l")
    assert variant_contents("Oil 250 ml", "4-pack", {}) == (1, "l")
