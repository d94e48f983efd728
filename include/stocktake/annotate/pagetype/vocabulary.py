"""Words and names that hint at a page's type. The model is trained to do without any of them."""

from __future__ import annotations

import re
from functools import lru_cache

_SIGNS = "$€£¥₹₽₩₺₫₴₪฿₱₦₸₼₾￥＄￡৳﷼"
_CODES = (
    "USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|JPY|CNY|RMB|KRW|INR|BRL|MXN|ARS|CLP|COP|"
    "ZAR|AED|SAR|EGP|ILS|THB|VND|VNĐ|IDR|MYR|SGD|HKD|TWD|PHP|PKR|NGN|KES|MAD|RSD|KZT|BYN|KWD|QAR"
)
_BEFORE = re.compile(rf"(?:[{_SIGNS}]|\b(?:{_CODES}|Rs\.?|Rp\.?|RM|kr\.?|Fr\.|S/\.?|KSh|R))\s?$")
_AFTER = re.compile(
    rf"\s?(?:[{_SIGNS}](?!\d)|[元円원]|[,.]-|:-|(?:{_CODES}|[Ee]uros?|kr|zł|Kč|Ft|[Ll]ei|TL|din|đ|[Рр]уб|р|грн|лв|тг|"
    r"บาท|ر\.س|د\.إ|ج\.م|ريال|درهم|جنيه|تومان|ش\"ח)(?!\w))"
)
_AMOUNT = re.compile(r"\d+(?:[.,'٫٬ ]\d{3})*(?: ?[.,٫] ?\d{1,2})?")
_CENTS = re.compile(r"[.,]\d\d$")

BUY_WORDS = re.compile(
    r"add to (?:\w+ )?(?:cart|bag|basket|trolley)|buy|pre-?order|sold out|warenkorb|kaufen|panier|acheter|carrito|"
    r"cesta|comprar|carrinho|carrello|acquista|winkelwagen|winkelmand|bestel|koszyka|košíku|kosárba|în coș|sepete|"
    r"varukorg|kurv|ostoskoriin|köp|корзину|купить|кошик|купити|καλάθι|カート|購入|购物车|購物車|购买|장바구니|구매|"
    r"giỏ hàng|mua ngay|keranjang|ตะกร้า|السلة|للسلة|سبد خرید|לסל"
)
# Counted in the text, each group as one feature.
PHRASES = {
    "identifier": ("sku", "mpn", "upc", "ean:", "isbn", "item #", "item no", "item number", "model:", "model number",
                   "product code", "part number", "артикул", "artikelnummer", "référence", "referencia", "código"),
    "details": ("specification", "tech specs", "description", "product details", "dimensions", "in the box",
                "beschreibung", "descripción", "descrição", "описание", "характеристики"),
    "stock": ("in stock", "out of stock", "quantity", "qty", "auf lager", "en stock", "в наличии", "op voorraad"),
    "related": ("also like", "related products", "also bought", "also viewed", "similar items", "bought together",
                "write a review", "customer reviews", "this item", "this product"),
    "browse": ("sort by", "filter", "results", "showing ", "per page", "load more", "low to high", "sortieren",
               "trier par", "ordenar", "сортиров"),
    "teaser": ("shop now", "shop all", "view all", "read more", "see all", "quick view", "view details"),
    "discussion": ("reply", "replies", "posted", "joined", "min read", "table of contents"),
    "checkout": ("subtotal", "checkout", "your cart", "your basket", "password"),
}  # fmt: skip
# Looked for in class names and ids, which are mostly English whatever the page's language.
_NAMES = {
    "price": r"price|preis|prix|preco|precio|prezzo|prijs",
    "buy": r"add[-_]?(?:to)?[-_]?(?:cart|bag|basket)|buy|\batc\b|product[-_]*form|purchase",
    "detail": r"pdp|product[-_]*(?:detail|single|page|main|view|essential|overview|hero)|single[-_]product|"
    r"template-product|item[-_]?page",
    "gallery": r"gallery|zoom|thumbnails|thumbs|product[-_]*media|main[-_]?image",
    "option": r"swatch|variant|variation|sku|product[-_]*option",
    "specs": r"spec(?:s|ification|[-_]|\b)|attribute|description|accordion|\btabs\b",
    "related": r"related|recommend|upsell|cross-?sell|similar",
    "rating": r"rating|review",
    "grid": r"plp|product[-_]*(?:grid|list)|collection|category|catalog|archive|listing|search[-_]*result",
    "card": r"card|tile|teaser|grid[-_]*item|product[-_]*item",
    "facet": r"facet|filter|refine|sort",
    "pager": r"paginat|pager|paging|load[-_]?more",
    "post": r"\bpost\b|post[-_]|article|author|byline|blog|comment|entry",
    "thread": r"thread|message|forum|topic|\btoc\b|docs",
}
_NAME_PATTERNS = {hint: re.compile(pattern) for hint, pattern in _NAMES.items()}
NAME_HINTS = tuple(_NAMES)

URL_HINTS = {
    "product": re.compile(r"/(?:products?|produ[ck]t[eo]?s?|produits?|prodotto|item|itm|dp|ip|pd|pdp|p|goods)/[^/]"),
    "listing": re.compile(
        r"/(?:collections?|[\w-]*categor\w+|cat|c|b|tags?|browse|search|topics?|brands?|page)(?:/|$)"
    ),
    "editorial": re.compile(r"/(?:blogs?|news|articles?|threads?|forums?|docs?|wiki|questions|20\d\d)/"),
    "number": re.compile(r"\d{5}"),
    "file": re.compile(r"\.\w{3,4}$"),
}


@lru_cache(maxsize=16384)
def hints_in(names: str) -> tuple[str, ...]:
    return tuple(hint for hint, pattern in _NAME_PATTERNS.items() if pattern.search(names))


def price_offsets(text: str) -> list[int]:
    """Where amounts stand that have a currency beside them, or cents and a line to themselves. Zero is no price."""
    found = []
    for amount in _AMOUNT.finditer(text):
        start, end = amount.span()
        marked = _AFTER.match(text, end) or _BEFORE.search(text, max(start - 5, 0), start)
        alone = text[end : end + 1] == "\n" and text[start - 1 : start] == "\n" and _CENTS.search(amount[0])
        if (marked or alone) and amount[0].strip("0., "):
            found.append(start)
    return found
