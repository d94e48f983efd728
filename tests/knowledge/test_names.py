from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.knowledge.names import learn_names
from stocktake.record import Spec


def learn(*pages):
    products = [KnownProduct(str(number), "P", features=features) for number, (_, features) in enumerate(pages)]
    specs = [[Spec(*pair) for pair in page.items()] for page, _ in pages]
    return learn_names(zip(specs, products, strict=True), KnowledgeBase(products), "fr")


def test_names_are_learnt_from_values_that_agree_in_other_words():
    assert learn(
        ({"Poids": "1,2 kg", "Capteur": "18 millions de pixels"}, {"Weight": "1200 g", "Resolution": "18 MP"}),
        ({"Poids": "0,54 kg", "Capteur": "24 Mpx"}, {"Weight": "540 g", "Resolution": "24 MP"}),
    ) == {"Poids": "Weight", "Capteur": "Resolution"}


def test_chance_agreement_teaches_nothing():
    assert learn(*[({"Flash": "Oui", "Prises": "2"}, {"Wi-Fi": "Yes", "Cores": "2"})] * 8) == {}
    sizes = [({"Hauteur": f"{ours} cm"}, {"Width": f"{theirs} cm"}) for ours, theirs in enumerate([0, 1, 7, 8, 9])]
    assert learn(*sizes) == {}


def test_features_that_always_agree_are_told_apart_only_by_evidence():
    square = [({"Largeur": f"{size} cm"}, {"Width": f"{size} cm", "Depth": f"{size} cm"}) for size in (10, 20, 30)]
    assert learn(*square) == {}
    assert learn(*square, ({"Largeur": "40 cm"}, {"Width": "40 cm", "Depth": "5 cm"})) == {"Largeur": "Width"}


def test_a_name_spelt_alike_needs_no_matched_product():
    knowledge = KnowledgeBase([KnownProduct("1", "P", features={"Screen size": "5 in"})])
    pages = [([Spec("SCREEN-SIZE", "6 in"), Spec("Other", "1")], None)]
    assert learn_names(pages, knowledge, None) == {"SCREEN-SIZE": "Screen size"}
    assert learn_names(pages, None, None) == {}
