"""Scripts, price formats and shop words for generated pages."""

from __future__ import annotations

from decimal import Decimal
from random import Random
from typing import NamedTuple

_LATIN = "aaeeiioubcdfghklmnprstv"


class Locale(NamedTuple):
    tag: str
    letters: str
    money: str  # A pattern for the amount.
    marks: str  # Grouping, then decimal. With one only, the currency has no cents.
    words: str  # home|buy|price|was|save|shipping|related|description

    @property
    def direction(self) -> str:
        return "rtl" if self.tag in ("ar", "he") else "ltr"

    def word(self, kind: str, random: Random) -> str:
        """The real word, or nonsense where the page stands for a language that Stocktake has no words of."""
        kinds = ("home", "buy", "price", "was", "save", "shipping", "related", "description")
        return self.words.split("|")[kinds.index(kind)] if self.words else self.phrase(random, 1, 2)

    def phrase(self, random: Random, least: int, most: int) -> str:
        unspaced = self.tag in ("ja", "zh", "th")
        lengths = [random.randint(2, 3 if unspaced else 9) for _ in range(random.randint(least, most))]
        made = ["".join(random.choices(self.letters, k=length)) for length in lengths]
        return ("" if unspaced else " ").join(made).capitalize()

    def sentences(self, random: Random, least: int, most: int) -> str:
        return " ".join(self.phrase(random, 6, 22) + "." for _ in range(random.randint(least, most)))

    def value(self, amount: float) -> Decimal:
        """An amount of the size of dollars, in this currency."""
        return Decimal(f"{amount:.2f}") if len(self.marks) > 1 else Decimal(round(amount * 100))

    def digits(self, value: Decimal) -> str:
        return f"{value:,}".translate(str.maketrans(",."[: len(self.marks)], self.marks))

    def price(self, amount: float) -> str:
        return self.money.format(self.digits(self.value(amount)))


LOCALES = (
    Locale("en", _LATIN, "${}", ",.", "Home|Add to cart|Price|Was|You save|Shipping|Related products|Description"),
    Locale("en", _LATIN, "£{}", ",.", "Home|Add to basket|Our price|RRP|Save|Delivery|You may also like|Details"),
    Locale("de", _LATIN, "{} €", ".,", "Start|In den Warenkorb|Preis|UVP|Sie sparen|Versand|Ähnliche|Beschreibung"),
    Locale(
        "fr", _LATIN, "{} €", " ,", "Accueil|Ajouter au panier|Prix|Avant|Économisez|Livraison|Similaires|Description"
    ),
    Locale("pt", _LATIN, "R$ {}", ".,", "Início|Comprar|Por|De|Economize|Frete|Relacionados|Descrição"),
    Locale("pl", _LATIN, "{} zł", " ,", ""),
    Locale("sv", _LATIN, "{} kr", " ", ""),
    Locale("vi", _LATIN + "ăđơư", "{}₫", ".", "Trang chủ|Mua ngay|Giá|Giá gốc|Tiết kiệm|Giao hàng|Liên quan|Mô tả"),
    Locale(
        "ru",
        "ааееиооубвгдклмнпрст",
        "{} руб.",
        " ",
        "Главная|В корзину|Цена|Старая цена|Скидка|Доставка|Похожие|Описание",
    ),
    Locale("el", "ααεειοουβγδκλμνπρστ", "{}€", ".,", ""),
    Locale(
        "ja",
        "あいうかきくさしたなのまりん品茶器色型",
        "{}円",
        ",",
        "ホーム|カートに入れる|価格|定価|割引|送料|関連商品|商品説明",
    ),
    Locale(
        "zh", "的大小新款灯具家用电子防水户外手机", "¥{}", ",.", "首页|加入购物车|价格|原价|节省|运费|相关推荐|商品详情"
    ),
    Locale("th", "กขคงจชดตนบปมยรลวสอา", "฿{}", ",.", ""),
    Locale("ar", "ابتجحدرسشعفقكلمنهوي", "{} ر.س", ",.", "الرئيسية|أضف إلى السلة|السعر|بدلا من|وفر|الشحن|ذات صلة|الوصف"),
    Locale("he", "אבגדהוחטיכלמנסעקרשת", "₪{}", ",.", ""),
)
