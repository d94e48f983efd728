import pytest

from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.induce.page_type_rules import induce_page_rules
from stocktake.rules.model import RuleSet

OFFER = '<form class="product-form"><p class="product-price">${n}.00</p><button>Add to cart</button></form>'
TEMPLATES = {
    "wrapper": '<div class="row product-page"><h1>{name}</h1><div class="gallery">{picture}</div>{offer}</div>',
    "body": '<body class="single-product"><h1>{name}</h1>{offer}<div id="description"><h2>About</h2>{words}</div>',
    "pictures": '<h1>{name}</h1><ul id="product-images-large"><li><a href="#">{picture}</a></li></ul>{offer}',
    "specification": '<h1>{name}</h1>{offer}<table class="specs"><tr><th>Weight</th><td>{weight}</td></tr></table>',
    "rating form": "<h1>{name}</h1>{words}{offer}<form><input type=hidden name=kind value=shop.product>"
    '<input type=hidden name=object_id value="{weight}"></form>',
}


def page(html):
    return Document.from_html(f'{html}<footer><img src="/logo.png"></footer>', "https://shop.example/page")


def filled(template, n, offer=OFFER):
    parts = {"picture": f'<img src="/{n}.jpg">', "words": f"<p>It has {n} modes.</p>", "weight": f"{n} g"}
    return template.format(name=f"Camera {n}", offer=offer.format(n=n), **parts)


def learnt(template, others=(), count=4):
    rules = induce_page_rules([page(filled(template, n)) for n in range(count)], [page(html) for html in others])
    return lambda html: Extractor(RuleSet(tuple(rules))).read(page(html)).page_type == "product"


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_a_product_with_no_offer_is_matched_and_its_emptied_template_is_not(template):
    is_product = learnt(template)
    assert is_product(filled(template, 9))
    assert is_product(filled(template, 9, "<p>This product is currently unavailable.</p>"))
    assert not is_product(template.format(name="Not found", offer=OFFER, picture="", words="", weight=""))


@pytest.mark.parametrize("kind", ["wrapper", "specification"])
def test_a_listing_whose_cards_have_the_same_names_is_not_matched(kind):
    cards = "".join(filled(TEMPLATES[kind], n).replace("h1>", "h3>") for n in range(3))
    assert not learnt(TEMPLATES[kind])(f"<h1>Cameras</h1>{cards}")


def test_no_rule_from_a_name_that_other_pages_may_have():
    template = TEMPLATES["wrapper"]
    vague = template.replace("product-page", "content")
    assert not learnt(vague)(filled(vague, 9))
    assert not learnt(template, [filled(template, 50, "")])(filled(template, 9))
    assert not learnt(template, count=2)(filled(template, 9))
