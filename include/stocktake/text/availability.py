"""Stock, from schema.org's names and from shops' own words."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from stocktake.text.labels import label

_NAMES = ("InStock", "OutOfStock", "SoldOut", "PreOrder", "PreSale", "BackOrder", "Discontinued", "InStoreOnly",
          "OnlineOnly", "LimitedAvailability", "MadeToOrder", "Reserved")  # fmt: skip
_TOKENS = {
    **{name.lower(): name for name in _NAMES},
    **dict.fromkeys(("true", "yes", "available", "availablefororder", "lowstock"), "InStock"),
    **dict.fromkeys(("false", "no", "oos", "unavailable", "notavailable", "nostock"), "OutOfStock"),
    "onbackorder": "BackOrder",
}
MAX_STATEMENT = 80  # Characters. A longer text is prose, which may be about anything.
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
    "OutOfStock": r"""out[ -]of[ -]stock|sold[ -]?out|unavailable|(?:not|no longer) (?:currently |yet )?(?:available
        |in stock)|(?:in stock|available) (?:again )?soon|awaiting stock|listing (?:has|was) ended
        |bald (?:wieder )?(?:verfügbar|lieferbar)
        |bientôt (?:disponible|de retour)|nicht (?:\w+ ){2}(?:auf lager|lieferbar|verfügbar)|rasprodano|ni na zalogi
        |nema na (?:stanju|zalihi)|išparduota|nav noliktavā|läbi müüdud|nie ma w magazynie|produkt niedostępny
        |\bno stock|(?<![\d.,])0 (?:in stock|available|left)|(?:when|once) (?:\w+ ){0,3}(?:available|in stock)
        |(?:be|when|is|it's) back in stock|ausverkauft|vergriffen|nicht (?:\w+ )?(?:auf lager|lieferbar
        |verfügbar|vorrätig|erhältlich)|rupture|épuisé|indisponib|hors stock|(?:non|pas|plus) (?:disponib
        |en stock)|agotado|sin (?:stock|existencias)|no (?:está )?disponible|fuera de stock|no hay (?:stock
        |existencias)|esgotado|indisponível|(?:fora de|sem) (?:estoque|stock)|não (?:está )?disponível
        |esaurit[oa]|uitverkocht|niet (?:meer )?(?:op voorraad|leverbaar|beschikbaar)|geen voorraad|niedostępn
        |wyprzedan|brak (?:w mag|na stanie|towaru)|chwilowo brak|vyprodáno|vypredané|není skladem|nedostupn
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
_NEARLY_GONE = re.compile(
    r"(?:almost|nearly|fast|bijna|presque|casi|quasi|quase) (?:sold|out|ausv|uitv|épu|agot|esa|esg)"
)
_COUNTED = re.compile(
    r"(.{2,30}?) ?[:：] ?(?:(no|nein|non|não|nee|нет|0+)|yes|ja|oui|s[íi]m?|да|[>≥]? ?\d+\+?)(?: \w{1,6}\.?)?"
)
_AWAITED = re.compile(
    r"(?:(?:notify|e-?mail|alert) me|coming soon|join (?:the )?wait ?list|benachrichtigen?(?: sie)?(?: mich)?|demnächst"
    r"|(?:me |m')(?:prévenir|avertir|alerter)|av[ií]s[ae]-?me(?: quando chegar)?|próximamente|avvisami"
    r"|powiadom(?: mnie| o \w+)?"
    r"|(?:сообщить|уведомить) о (?:поступлении|наличии)|ожидается|再?入荷(?:お知らせ|待ち|通知)|到货通知|貨到通知)\W*"
)


def is_awaited(text: str) -> bool:
    """'Notify me' and 'Coming soon' mean that there is none only where nothing can be bought."""
    return bool(_AWAITED.fullmatch(" ".join(text.lower().split())))


@lru_cache(maxsize=2048)
def parse_availability(text: str) -> str | None:
    """schema.org's name for what the text says about stock."""
    token = re.sub(r"[\s_-]", "", text.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2]).lower()
    words = " ".join(text.lower().split())
    if (counted := _COUNTED.fullmatch(words)) and (
        label("stock").fullmatch(counted[1]) or parse_availability(counted[1]) == "InStock"
    ):
        return "OutOfStock" if counted[2] else "InStock"
    if _NEARLY_GONE.search(words):
        return "InStock"
    if is_awaited(words):
        return "OutOfStock"
    if token in _TOKENS and (token != "soldout" or "SoldOut" in text):  # Shops say 'sold out' of any gap in stock.
        return _TOKENS[token]
    return next((name for name, pattern in _patterns() if pattern.search(words)), None)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(re.sub(r"\n *", "", phrases))) for name, phrases in _PHRASES.items()]
