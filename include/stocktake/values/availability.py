"""Stock, from schema.org's names and from shops' own words."""

from __future__ import annotations

import re
from functools import cache, lru_cache

_NAMES = ("InStock", "OutOfStock", "SoldOut", "PreOrder", "PreSale", "BackOrder", "Discontinued", "InStoreOnly",
          "OnlineOnly", "LimitedAvailability", "MadeToOrder", "Reserved")  # fmt: skip
_TOKENS = {
    **{name.lower(): name for name in _NAMES},
    **dict.fromkeys(("true", "yes", "available", "availablefororder", "lowstock"), "InStock"),
    **dict.fromkeys(("false", "no", "oos", "unavailable", "notavailable", "nostock"), "OutOfStock"),
    "onbackorder": "BackOrder",
}
UNAVAILABLE = frozenset({"OutOfStock", "SoldOut", "Discontinued"})

# In order: a negation holds the words that it negates.
_PHRASES = {
    "Discontinued": r"""discontinued|no longer (?:available|sold|made)|nicht mehr (?:lieferbar|verfügbar
        |erhältlich)|descatalogado|descontinuado|fuori produzione|снят[оа]? с производства|ngừng kinh doanh
        |販売終了|生産終了|已下架|단종""",
    "PreOrder": r"""\bpre-? ?order|vorbestell|précommande|pre-?venta|pré-?venda|preordin|przedsprzedaż|предзаказ
        |передзамовлення|ön sipariş|đặt trước|予約受付|予約商品|预售|預購""",
    "BackOrder": r"""back-? ?order|nachbestell|sur commande|bajo pedido|sob encomenda|под заказ|під замовлення
        |お取り寄せ""",
    "OutOfStock": r"""out[ -]of[ -]stock|sold[ -]?out|unavailable|not (?:currently )?(?:available|in stock)
        |\bno stock|(?<![\d.,])0 (?:in stock|available|left)|(?:when|once) (?:\w+ ){0,3}(?:available|in stock)
        |(?:be|when|is|it's) back in stock|ausverkauft|vergriffen|nicht (?:\w+ )?(?:auf lager|lieferbar
        |verfügbar|vorrätig|erhältlich)|rupture|épuisé|indisponib|hors stock|(?:non|pas|plus) (?:disponib
        |en stock)|agotado|sin (?:stock|existencias)|no (?:está )?disponible|fuera de stock|no hay (?:stock
        |existencias)|esgotado|indisponível|(?:fora de|sem) (?:estoque|stock)|não (?:está )?disponível
        |esaurit[oa]|uitverkocht|niet (?:meer )?(?:op voorraad|leverbaar|beschikbaar)|geen voorraad|niedostępn
        |wyprzedan|brak (?:w magazynie|na stanie|towaru)|vyprodáno|vypredané|není skladem|nedostupn
        |nie je (?:na sklade|skladom)|elfogyott|nincs (?:raktáron|készleten)|stoc epuizat|slutsåld|slut i lager
        |(?:ej|inte) i lager|udsolgt|utsolgt|ikke på lager|loppuunmyyty|ei varastossa|loppu varasto|tükendi
        |stokta yok|εξαντλ|μη διαθέσιμο|нет в наличии|нет на складе|не в наличии|отсутствует|распродан|закончил
        |недоступ|нема[є]? в наявності|изчерпан|не е наличен|hết hàng|stok habis|สินค้าหมด|在庫切れ|在庫なし
        |在庫がありません|売り?切れ|品切れ|完売|缺货|缺貨|无货|無貨|售罄|售完|품절|غير متوفر|غير متاح
        |نفذت? |نفدت?\b|ناموجود|אזל|לא במלאי|स्टॉक में नहीं""",
    "InStock": r"""in[ -]stock|\bavailable\b|\d+ left\b|low stock|ready to ship|(?:ships|dispatched) (?:today
        |(?:with)?in \d)|auf lager|lieferbar|verfügbar\b|vorrätig|^erhältlich|lagernd|versandfertig|en stock
        |disponibles?\b|hay existencias|em (?:estoque|stock)|disponível|disponibil[ei]?\b
        |disponibilità immediata|op voorraad|leverbaar|\bdostępny|w magazynie|na stanie|skladem|skladom
        |na sklade|raktáron|készleten|[îi]n stoc\b|\bi lager|på lager|varastossa|stokta|διαθέσιμο|σε απόθεμα
        |в наличии|на складе|в наявності|в наличност|còn hàng|tersedia|มีสินค้า|在庫あり|在庫有|有货|有貨|现货
        |現貨|재고 ?있|متوفر|موجود|במלאי|स्टॉक में""",
}


@lru_cache(maxsize=2048)
def parse_availability(text: str) -> str | None:
    """schema.org's name for what the text says about stock."""
    token = re.sub(r"[\s_-]", "", text.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2]).lower()
    words = " ".join(text.lower().split())
    if token in _TOKENS and (token != "soldout" or "SoldOut" in text):  # Shops say 'sold out' of any gap in stock.
        return _TOKENS[token]
    return next((name for name, pattern in _patterns() if pattern.search(words)), None)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(re.sub(r"\n *", "", phrases))) for name, phrases in _PHRASES.items()]
