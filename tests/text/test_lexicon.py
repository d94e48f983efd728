import re
import tomllib
from pathlib import Path

import pytest

from stocktake.text import lexicon
from stocktake.text.phrases import ROLES, STATES

FILES = sorted(Path(lexicon.__file__).parent.glob("*.toml"))


def matched(entries, text):
    found = re.search(lexicon.pattern_of(entries), text, re.IGNORECASE)
    return found and found[0]


@pytest.mark.parametrize(
    ("entries", "text", "found"),
    [
        (["was"], "Washer", None),
        (["was"], "WAS£5", "WAS"),
        (["item", "item code"], "Item  code: 5", "Item  code"),
        (["versand*"], "zzgl. Versandkosten", "Versandkosten"),
        (["*preis"], "Sonderpreis", "Sonderpreis"),
        (["# left"], "only 12 left", "12 left"),
        (["j'ajoute"], "J’ajoute", "J’ajoute"),
        (["在庫"], "現在庫あり", "在庫"),
        (["sku"], "商品SKU1", "SKU"),
        (["цена"], "сцена", None),
        (["a.b"], "axb", None),
        ([r"/\d+x/"], "in 12x", "12x"),
        ([], "anything", None),
    ],
)
def test_entries_match_whole_words(entries, text, found):
    assert matched(entries, text) == found


def test_alternatives_are_spelt_out():
    assert list(lexicon.spell_out("(buy|order) (it |)now (1)")) == [
        "buy it now (1)",
        "buy now (1)",
        "order it now (1)",
        "order now (1)",
    ]


def test_a_label_takes_its_colon():
    assert lexicon.label("sku").match("Tuotenumero: A-1")[0] == "Tuotenumero: "


def test_an_unknown_concept_is_named():
    with pytest.raises(KeyError, match="no_such_thing"):
        lexicon.words("no_such_thing")


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_loader_reads_what_a_toml_parser_does(file):
    for concept, listed in tomllib.loads(file.read_text("utf-8")).items():
        spelt = tuple(phrase for entry in listed for phrase in lexicon.spell_out(entry))
        assert lexicon.by_language(concept)[file.stem] == spelt
        for entry in spelt:
            assert re.compile(entry[1:-1]) if lexicon.is_expression(entry) else "|" not in entry, concept


def test_forty_languages_have_every_role_and_state():
    concepts = [*(f"role_{role}" for role in ROLES), *(f"stock_{state}" for state in STATES), "buy_button"]
    assert len(set.intersection(*(set(lexicon.by_language(concept)) for concept in concepts))) >= 40


def test_a_roles_phrase_has_one_amount():
    assert [entry for entry in lexicon.entries(*(f"role_{role}" for role in ROLES)) if entry.count("{}") != 1] == []
