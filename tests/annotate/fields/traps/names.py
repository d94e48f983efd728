"""Names, codes and trails."""

from tests.annotate.fields.pages import BUY, json_ld, teasers
from tests.annotate.fields.traps.lamp import NAME, PRICE, script, trap

NAMES_AND_CODES = {
    "a badge in the heading": trap(heading=f"<h1><span class='badge'>New</span> {NAME}</h1>"),
    "a code in the heading": trap(heading=f"<h1>{NAME} <small>SKU: H-1</small></h1>", sku="H-1"),
    "a part number after the name": trap(
        heading=f"<h1><span>{NAME}</span> <b>- H1</b></h1>",
        title=f"{NAME} - H1",
        head=f"<meta property='og:title' content='{NAME}'>",
    ),
    "a short description under its title": trap(
        after="<div><h2>Product Description</h2><div><div>12 W LED, 3 levels, 800 lm, USB port, 2 m cable, E27 socket, "
        "steel base, felt pad</div></div></div>",
        description="12 W LED, 3 levels, 800 lm, USB port, 2 m cable, E27 socket, steel base, felt pad",
    ),
    "a hidden preface": trap(heading=f"<h1><span hidden>Details about</span>{NAME}</h1>", title="Lumen Yard"),
    "a line break": trap(heading="<h1>Halden<br>Desk Lamp</h1>"),
    "a soft hyphen": trap(heading="<h1>Hal&shy;den Desk&nbsp;Lamp</h1>"),
    "a cookie notice's heading": trap(
        before="<div role='dialog'><h1>We value your privacy</h1></div>", title="Lumen Yard"
    ),
    "the category's heading": trap(before="<h1>Desk lamps</h1>", heading=f"<h2>{NAME}</h2>"),
    "the shop's name as title and heading": trap(
        before="<h1>Lumen Yard</h1>", heading=f"<h2>{NAME}</h2>", title="Lumen Yard"
    ),
    "a title for search engines": trap(title="Buy cheap desk lighting online - free delivery"),
    "an icon's title": trap(heading=f"<h1>{NAME}<svg><title>Share</title></svg></h1>"),
    "a font tag": trap(heading=f"<font size=5><b>{NAME}</b></font><br>", title="Welcome to Lumen Yard"),
    "one character": trap(name="壺", lang="ja"),
    "leading zeros": trap(f"{PRICE}<p>Item no. 004512</p>", sku="004512"),
    "a code in a sentence": trap(f"{PRICE}<p>In stock. Product code: H-1. Ships today.</p>", sku="H-1"),
    "a promotion's code": trap(f"{PRICE}<p>Use code: <b>LAMP10</b></p><p>Code SAVE20 at checkout</p>", sku=None),
    "a postcode": trap(f"{PRICE}<p>CÓDIGO POSTAL</p><p>Code: BOGO50</p>", head=json_ld(sku="H-1"), sku="H-1"),
    "a brand by reference": trap(head=json_ld(brand={"@id": "https://shop.example/#brand"}), brand=None),
    "the shop as the first step": trap(
        before="<ol class='breadcrumb'><li><a href='/home'>Lumen Yard</a><li><a href='/c'><i>Lamps"
        "</i> <i>Lamps</i></a></ol>",
        host="lumenyard.example",
        breadcrumbs=["Lamps"],
    ),
    "a teaser's code": trap(after=teasers().replace("<p>In stock", "<p>SKU: B-2"), sku=None),
    "a code in an attribute": trap(buy="<button data-sku='H-1'>Add to cart</button>", sku="H-1"),
    "a code in a hidden input": trap(buy=f"<form><input type='hidden' name='sku' value='H-1'>{BUY}</form>", sku="H-1"),
    "a label in markup": trap(head=json_ld(sku="SKU: H-1"), sku="H-1"),
    "codes under their labels": trap(f"{PRICE}<table><tr><th>SKU<th>Weight<tr><td>H-1<td>2 kg</table>", sku="H-1"),
    "italian label": trap(f"{PRICE}<p>Numero dell'articolo: 4471</p>", sku="4471"),
    "the company's number": trap(after="<div>Company no. 0456123 · VAT ID: GB123456789</div>", sku=None),
    "adjacent spans": trap(heading="<h1><span style='display:block'>Halden</span><span>Desk Lamp</span></h1>"),
    "drop cap": trap(heading="<h1><span>H</span>alden <span>Desk</span> Lamp</h1>"),
    "two h1": trap(heading="<h1>Acme</h1><h1>Halden Desk Lamp</h1>"),
    "sku zeros": trap(head=script(f'{{"@type":"Product","name":"{NAME}","sku":004512}}'), sku="004512"),
}
