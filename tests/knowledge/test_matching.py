import pytest

from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.matching.codes import gtin_key

GTIN, OTHER_GTIN = "4006381333931", "0036000291452"


def base(*names, **details):
    return KnowledgeBase(KnownProduct(name, name, **details) for name in names)


@pytest.mark.parametrize(
    ("known", "title"),
    [
        ("Acme Z5", "Buy Acme Z5 Mirrorless Camera, 24 MP | PhotoShop.example"),
        ("Acme Z5", "MegaStore - ACME Z-5 - free shipping"),
        ("Acme Z5", "Acme Z5 with battery and strap"),
        ("Acme Z5 64 GB Black", "Acme Z5 Noir 64 Go"),
        ("Acme PowerShot SD1300 IS", "Acme Power Shot SD1300IS 12MP Digital Camera"),
        ("Acme Disk T7 1 TB", "Acme Disk T7 1000GB"),
        ("Pear Phone 7 256GB", "Smartphone Pear Phone 7 256 GB Ultra HD"),
        ("Laptop Orbit 15 3530 i5 1335U/8GB/512GB (71014841)", "Orbit 3530 71014841 (Core i5-1335U | 8GB | 512GB)"),
        ("The Quiet Harbour", "Quiet Harbour: A Novel of the North Sea"),
        pytest.param(
            "Dried Chicken Strips",
            "Dried Chicken Strips Natural 1kg",
            marks=pytest.mark.xfail(reason="An added word and weight make it only the same family.", strict=True),
        ),
        ("Aurora Wireless Headphone", "Aurora Wireless Headphones"),
        ("Leather Case for Acme Z5", "Acme Z5 Leather Case"),
        ("Чайник Волна K-12 белый", "Купить чайник Волна K12, белый"),
        ("宠物自动饮水机过滤", "宠物自动饮水机过滤 静音循环"),
    ],
)
def test_a_title_finds_its_product(known, title):
    found = base("Other Thing X1", known).match(title)
    assert (found.product.name, found.by) == (known, "name")


NEAR_VARIANTS = [
    ("Acme Z5 64 GB", "Acme Z5 32GB"),
    ("Acme Z5 8GB/512GB/8GB", "Acme Z5 16GB/512GB/8GB"),
    ("Acme Z5 Black", "Acme Z5 Weiß"),
    ("Acme Z5 Gold", "Acme Z5 Rose Gold"),
    ("Acme Z5 Light Blue", "Acme Z5 Dark Blue"),
    ("Acme Z5 黑色", "Acme Z5 白色"),
    ("Acme Z5 Azul", "Acme Z5 Azul oscuro"),
    ("Acme Z5 128G", "Acme Z5 64 GB"),
    ("Acme Z5", "Acme Z5 + tripod"),
    ("Acme Z5", "Acme Z5 (Refurbished)"),
    ('Acme Vision Q7 55"', "Acme Vision Q7 165 cm"),
    ("Volt AA Batteries 4 Pack", "Volt AA Batteries, pack of 8"),
    ("Volt AA Batteries", "Volt AA Batteries 8er Pack"),
    ("Spring Water 500 ml", "Spring Water 6 x 500 ml"),
    ("Spring Water 500 ml", "Spring Water 1,5 l"),
    ("Trail Rain Jacket XL", "Trail Rain Jacket XXL"),
    ("Trail Rain Jacket M", "Trail Rain Jacket L"),
]
OTHER_MODELS = [
    ("Acme Z5", "Acme Z5 II"),
    ("Acme Z5", "Acme Z5 (Mark II)"),
    ("Acme Z5", "Acme Z50"),
    ("Acme Z5", "Acme Z5s"),
    ("Acme Z5", "Acme Z5+"),
    ("Acme Z5", "Acme Z5-X"),
    ("Acme Z5 II", "Acme Z5 III"),
    ("Acme Z5 Camera", "Zenit Z5 Camera"),
    ("Acme Z5", "Case for Acme Z5"),
    ("Acme Z5", "Acme Z5 Screen Protector"),
    ("Acme Z5", "Cleaning spray for Acme Z5"),
    ("Acme Z5", "Akku für Acme Z5"),
    ("Acme Z5", "Acme Z5 手机壳"),
    ("Case for Acme Z5", "Charger for Acme Z5"),
    ("Pear Phone 7", "Pear Phone 8"),
    ("Pear Phone 7", "Pear Phone 7 Plus"),
    ("Pear Phone 6", "Pear Phone 6s"),
    ("Pear Phone", "Pear Phone 7"),
    ("Pear Buds (2nd generation)", "Pear Buds (3rd generation)"),
    ("Pear Buds", "Pear Buds (2nd generation)"),
    ("Nova Galaxy S7", "Nova Galaxy Tab S7"),
    ("Nova A5 2016", "Nova A5 2017"),
    ("Acme WH-1000XM4", "Acme WH-1000XM5"),
    ("Orbit 15 3530 i5 8GB (71014841)", "Orbit 15 3530 N5I5791W2 i5 8GB"),
    ("Fast Draw Knife", "Mini Fast Draw Knife"),
    ("Runner 90 Men", "Runner 90 Women"),
    ("Dog Sticks Chicken 200 g", "Dog Sticks Beef 200 g"),
    ("Garden Tales, Volume 1", "Night Stories, Volume 1"),
]


@pytest.mark.parametrize(("one", "other"), NEAR_VARIANTS + OTHER_MODELS)
def test_a_near_miss_is_no_match(one, other):
    assert base(one).match(one) and base(other).match(other)
    assert base(one).match(other) is None
    assert base(other).match(one) is None


@pytest.mark.parametrize(("known", "title"), NEAR_VARIANTS + OTHER_MODELS)
def test_a_family_is_the_same_model(known, title, request):
    if known.startswith("Garden Tales"):
        request.applymarker(pytest.mark.xfail(reason="The shared volume number just reaches the bar.", strict=True))
    assert bool(base(known).match_family(title)) == ((known, title) in NEAR_VARIANTS)


def test_the_right_sibling_is_chosen_and_a_vague_title_gets_none():
    knowledge = base("Acme Z5 32 GB", "Acme Z5 64 GB", "Acme Z5 II 64 GB", "Acme Z50 64 GB")
    assert knowledge.match("Acme Z5 II 64GB | Shop").product.name == "Acme Z5 II 64 GB"
    assert knowledge.match("Acme Z5 64GB | Shop").product.name == "Acme Z5 64 GB"
    assert knowledge.match("Acme Z5 | Shop") is None


def test_features_tell_what_a_short_name_leaves_out():
    knowledge = base("Acme Z5", features={"Storage": "64 GB", "RAM": "4 GB", "Colour": "Black"})
    assert knowledge.match("Acme Z5 64GB black")
    assert knowledge.match("Acme Z5 32GB") is None
    assert knowledge.match("Acme Z5 red") is None


def test_gtin_comes_before_mpn_and_mpn_before_name():
    knowledge = KnowledgeBase(
        [
            KnownProduct("name", "Acme Z5"),
            KnownProduct("mpn", "Pocket camera", "Acme Corp.", "ac-100/b"),
            KnownProduct("gtin", "Something", gtins=(OTHER_GTIN,)),
        ]
    )
    assert knowledge.match("Acme Z5", gtin="36000291452", mpn="AC100B").product.id == "gtin"
    assert knowledge.match("Acme Z5", gtin=GTIN, mpn="AC100B").product.id == "mpn"
    assert knowledge.match("Acme Z5", gtin="123", mpn="N/A").product.id == "name"


def test_codes_that_differ_overrule_a_name():
    knowledge = base("Acme Z5", brand="Acme", mpn="Z5-B", gtins=(GTIN,))
    assert knowledge.match("Acme Z5", mpn="1042")
    assert knowledge.match("Acme Z5", gtin=OTHER_GTIN) is None
    assert knowledge.match("Acme Z5", mpn="Z5-W") is None


@pytest.mark.parametrize(
    ("title", "brand"), [("Garden hose", None), ("Z5", "Zenit"), ("Acme Z5 red", None), ("Case for Acme Z5", None)]
)
def test_an_mpn_alone_is_not_enough(title, brand):
    assert base("Acme Z5 black", brand="Acme", mpn="1000").match(title, mpn="1000", brand=brand) is None


def test_of_two_records_of_one_product_the_first_is_taken_unless_their_gtins_differ():
    twins = [KnownProduct("user", "Acme Z5", gtins=(GTIN,)), KnownProduct("shop", "ACME Z5")]
    assert KnowledgeBase(twins).match("Acme Z5").product.id == "user"
    twins[1].gtins = (OTHER_GTIN,)
    assert KnowledgeBase(twins).match("Acme Z5") is None


def test_a_product_is_found_among_thousands_of_siblings():
    names = [
        f"Acme Z{model} {size} GB {colour}" for model in range(700) for size in (32, 64) for colour in ("red", "blue")
    ]
    assert base(*names).match("Acme Z-451 Blau 64GB | Shop").product.name == "Acme Z451 64 GB blue"
    assert KnowledgeBase().match("Acme Z5") is None


def test_gtin_keys():
    assert {gtin_key(code) for code in ("36000291452", "036000291452", "00036000291452")} == {OTHER_GTIN}
    assert gtin_key("0-306-40615-2") == "9780306406157"
    assert [gtin_key(code) for code in ("4006381333932", "0000000000000", "", None)] == [None] * 4
