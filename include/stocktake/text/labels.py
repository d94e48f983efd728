"""The words with which shops label codes, prices and controls, in some thirty languages."""

from __future__ import annotations

import re
from functools import cache

_NO = r"(?:\s*#|[ .-]*(?:number|num|no|nr|n[°º]|id|code)\b\.?)"
_DELIVERY = (
    r"shipping|delivery|postage|versand\w*|livraison|envío|frete|spedizione|verzend\w+|dostawa|доставка|送料|运费"
)
_TAX = r"""(?:(?:\d\d?(?:[.,]\d)? ?% ?|ges(?:etzl)?\w*\.? )?\b(?:vat|tax(?:es)?|gst|btw|mwst|ust|moms|mva|iva|tva|dph
    |alv|pdv|kdv|ндс|пдв)\b\.?(?: ?(?:@ ?)?\d\d?(?:[.,]\d)? ?%)?)"""
# Patterns are matched without regard to case. Line breaks in them are only layout.
_WORDS = {
    "sku": rf"""(?:product |item |store |our )?sku{_NO}?|(?:item|product|prod\.?|article|art\.?|stock
        |catalog(?:ue)?|cat\.?|web|order){_NO}|(?:post|listing|ad|deal) (?:id|number)
        |id (?:d[eo]l? )?(?:produ[ck]?t[ou]?|prodotto|товара)|n[uú]m[eé]ro (?:d[ei]l?l? ?|d'|l?'){{0,2}}(?:objet
        |article|art[íi]col[oi]|artículo|oggetto|produit)|objectnummer|(?:kat|obj)\. ?(?:č\.|číslo|br\.)
        |šifra(?: proizvoda| artikla)?|(?:prekės|preces) kod(?:as|s)|art\.|nr\.? ref\.?|asin
        |artikel[ -]?(?:nummer|nr|code)\.?|(?:bestell|produkt|vare|tuote)[ .-]*(?:nummer|numero|nr|kode
        |koodi)\.?|productcode|(?:réf(?:érence)?|ref(?:erence|erencia|erência|erentie)?
        |riferimento)\b\.?(?: produit| article| number| no\b\.?)?|code (?:produit|article)|c[óo]d(?:igo|ice
        |\.)?(?: (?:del? |do )?(?:produc?to|prodotto|art[íi]c[uo]lo|item|produs|interno))?|k[oó]d(?: (?:produktu
        |zboží|towaru|tovaru))?|(?:numer|nr\.?) katalogowy|indeks|katalogové číslo|cikkszám|(?:ürün|stok) kodu
        |κωδικός(?: προϊόντος)?|артикул|арт\.|код(?: товара| товару| продукта| на продукта)?|mã (?:sp|sản phẩm
        |hàng)|kode produk|รหัสสินค้า|商品(?:番号|コード|管理番号|编号|編號|货号|编码)|品番|货号|貨號
        |상품 ?(?:번호|코드)|رمز المنتج|كود المنتج|رقم المنتج|کد (?:کالا|محصول)|מק["״]?ט""",
    "weak_sku": rf"(?:style|part|model|item model){_NO}|style|model|item|code|modelo|modell|modèle|модель|型番|型号",
    "mpn": rf"""mpn|(?:manufacturer'?s?|mfr\.?|mfg\.?|vendor) ?(?:part|model|item|product)?{_NO}|part{_NO}
        |(?:item )?model{_NO}|p/n|hersteller[ -]?(?:artikel|teile)?[ -]?(?:nummer|nr\.?)|réf(?:érence
        |\.)? (?:fabricant|constructeur)|kod producenta|c[óo]d(?:igo|ice) (?:del? |do )?(?:fabricante
        |produttore)|(?:код|артикул) производителя|メーカー(?:型番|品番)""",
    "gtin": r"""(?:gtin|ean|upc|isbn|jan)(?:[ -]?(?:8|10|12|13|14))?(?:[ -]?(?:code|nummer|nr\.?|コード))?
        |bar ?code|c[óo]digo (?:de barras|ean)|code[- ](?:barres?|ean)|codice ean|kod ean|штрих-?код|barkod
        |条形?码""",
    "brand": r"""brand(?: name)?|manufacturer|vendor|marke|hersteller|marque|fabricant|marca|fabricante
        |produttore|merk|marka|márka|producent|značka|výrobce|varumärke|mærke|бренд|производитель|виробник
        |торговая марка|thương hiệu|hãng sản xuất|merek|ブランド|メーカー|品牌|브랜드|제조사|الماركة
        |العلامة التجارية|מותג""",
    "stock": r"""availability|stock(?: status)?|status|verfügbarkeit|disponibilit[éà]|disponibilidade?
        |beschikbaarheid|voorraad|dostępność|dostupnost|наличие|наявність|tình trạng|在庫|库存|التوفر""",
    "description": r"""(?:product |item |full )?(?:description|details|overview|information)|about (?:this
        |the) (?:item|product)|(?:produkt|artikel)?beschreibung|descri(?:pción|ção|zione|ere
        |ptif)(?: d\w+ prod\w+)?|(?:product)?(?:om|be)schrijving|p?opis(?: produktu)?|beskriv(?:ning|else)
        |kuvaus|leírás|(?:ürün )?açıklama(?:sı)?|περιγραφή|описание(?: товара)?|опис|mô tả(?: sản phẩm)?
        |deskripsi|商品(?:説明|詳細|描述|详情|介绍)|产品(?:描述|详情)|상품 ?설명|الوصف|وصف المنتج|توضیحات|תיאור""",
    "home": r"""home(?: ?page)?|start(?:seite|side|sida|pagina)?|main(?: page)?|accueil|in[ií]cio
        |p[áa]gina (?:inicial|principal|de inicio)|portada|strona główna|domů|domov|úvod|hem|hjem|forside
        |etusivu|főoldal|kezdőlap|acasă|ana ?sayfa|αρχική|главная(?: страница)?|головна|начало|trang chủ|beranda
        |หน้าแรก|ホーム|トップ(?:ページ)?|top|首页|首頁|홈|(?:الصفحة )?الرئيسية|خانه|דף הבית|ראשי""",
    "price": r"""price|\bnow\b|\bonly\b|\bsale\b|preis|jetzt|prix|precio|preço|\bpor\b|prezzo|prijs|\bpris|cena
        |preț|fiyat|τιμή|цена|ціна|giá|harga|ราคา|価格|[价價]|판매가|السعر|قیمت|מחיר""",
    "old_price": r"""\b(?:was|list(?: price)?|m\.?s\.?r\.?p|rrp|m\.?r\.?p|srp|reg(?:ular(?:ly)?)?(?: price)?
        |orig(?:inal(?:ly)?)?(?: price)?|(?:old|previous) price|retail(?: price| value)?|compare(?: at)?|value
        |don'?t pay|uvp|statt|vorher|bisher|prix (?:conseillé|initial|public)|au lieu de|avant|antes|pvpr?
        |precio (?:anterior|normal|habitual|regular)|de(?=:)|prezzo di listino|anziché|adviesprijs
        |cena regularna|běžná cena|původní cena|ord\.? pris|старая цена|giá (?:niêm yết|gốc|cũ|thị trường))|定価
        |通常価格|参考価格|希望小売価格|原价|原價|市场价|정가|소비자가|بدلا من""",
    "side_amount": r"""\b(?:sav(?:e|ings?)|discount|off\b|shipping|delivery|postage|over|above|under|spend
        |orders?|coupon|gift|subtotal|total|cart|deposit|payments? of|instal+ments?|raten|parcelas|cuotas
        |sparen?|ersparnis|rabatt|versand(?:kosten)?|économi\w+|livraison|dont|ahorr\w+|envío|descuento
        |econom\w+|frete|desconto|risparmi\w*|spedizione|bespaar|korting|verzend\w+|oszczędzasz|dostawa|ušetříte
        |doprava|экономия|скидка|выгода|доставка|tiết kiệm|giảm|trả góp)|\d ?x(?: de)?\W*$|每期|分期|積點|积分
        |ポイント|적립|cashback|送料|运费|节省|배송비|会员价|會員價|会員価格
        |\b(?:(?:for )?(?<!non-)members?|trade-in|(?<!& )(?<![au]nd )(?:used|refurbished|gebraucht)
        |(?:unit|per \w+) price(?= per)|price per (?:kg|lit|100)|grundpreis|pfand|prix au (?:kilo|kg|litre)
        |frais de port|najniższa cena|lowest price (?:in|of|during)|niedrigster|prezzo più basso)
        |\b30 (?:dni|days|tage\w*|giorni|jours|días|dagen|dní)|\d ?(?:kg|g|l|ml|m)\b ?=""",
    "delivery": _DELIVERY,
    "charge": rf"""(?:{_DELIVERY}|orders?|save)(?: \w+){{0,2}} (?:from|over|above|ab|dès|desde|acima de|da|vanaf
        |od|от|up to)\W*$""",
    "now": r"""now(?: only)?|sale(?: price)?|special price|our price|jetzt(?: nur)?|nur|maintenant|ahora|por
        |ora|nu|teraz""",
    "monthly": r"""(?:/|per |a |pro |par |al |por |в )\s?(?:mo|mth|month|monat|mois|m[eê]s|mese|maand|мес|месяц
        |tháng)\b""",
    "untaxed": r"""\bex(?:cl?)?(?:uding|\.)? ?(?:vat|tax|gst|btw|mwst|moms)|ex tax|(?:zzgl\.?|ohne
        |exkl\.?) (?:\d+ ?% )?(?:mwst|ust|moms)|\bnetto\b|\bht\b|sin iva|iva (?:esclusa|no incl)|bez (?:dph|vat)
        |без ндс|税抜""",
    "gross": rf"""\b(?:in[ck](?:l|luding|lusive|lusief)?\.?|with|mit|med|con|com|cu|z|s|vč\.?|včetně|sis\.?|с) ?{_TAX}
        |{_TAX} (?:in[ck]l\w*\.?|inc\b\.?|compres[ao]|dahil)|\bt\.?t\.?c\b\.?|\bbrutt[oó]\w*|\bgross\b|税込み?
        |含税|含稅""",
    "net": rf"""(?:\b(?:ex(?:[ck]l?)?(?:uding|usive|usief)?\.?|eks(?:kl)?\.?|zzgl\.?|plus|without|before|ohne|hors|sin
        |sem|senza|fără|bez|без)|\+) ?{_TAX}|{_TAX} (?:e[xs]cl\w*\.?|no incl\w*\.?|hariç)|\bh\.?t\b\.?|\bnett[oó]\w*
        |\bnet\b|税抜き?|税別|本体価格|未税|未稅""",
    "rate": r"""(?:/|per |pro |par |por |al |a |за )\s?(?:\d+ ?)?(?:mo|mth|month|monat|mois|m[eê]s|mese|week|wk
        |мес|месяц|tháng|maand|mnd|mån|md|mies|měs|mtl|kg|g|l|ml|lit(?:er|re)|oz|fl
        |ounce|lb|count|кг|л)\b|off\b|shipping
        |delivery|de réduction|de descuento|rabatt|sem juros
        |monthly|monatlich|mtl\b|pfand|versand\b|cashback
        |with (?:code|coupon)|for members|/ ?月|x ?\d+ (?:months|mois|meses|rat)""",
    "buy": r"""add(?: \w+){0,2} to (?:\w+ ){0,2}(?:cart|bag|basket|trolley|order|tote)|add ?to ?(?:cart|bag
        |basket)|\bbuy(?: it| online)?(?: now|$)|\border now|^purchase|in den (?:warenkorb|einkaufswagen)
        |zum warenkorb hinzu|\bkaufen|(?:ajouter|ajoutez|j'ajoute) au panier|acheter|(?:añadir
        |agregar) al? (?:la )?(?:carr|cesta|bolsa)|\bcomprar|adicionar (?:ao|à) (?:carrinho|sacola|cesto)
        |aggiungi al carrello|\bacquista|(?:in|aan) (?:\w+ )?winkel(?:wagen|mand)|\bbestel(?:len| nu)|do koszyka
        |kup teraz|do košíku|do košíka|koupit|kosárba|adaugă în coș|i (?:varu|kund|handle|indkøbs)?(?:korg|vagn
        |kurv)|\bk(?:öp|øb|jøp)\b|ostoskoriin|sepete ekle|satın al|στο καλάθι|в корзину|купить|купити|\bкупи\b
        |[ву] кошик|до кошика|thêm vào giỏ|mua ngay|đặt mua|keranjang$|beli sekarang|(?:ใส่|ลง)ตะกร้า
        |カートに(?:入れる|追加)|(?:かご|カゴ)に入れる|購入する|加入购物车|加入購物車|立即购买|立即購買
        |장바구니 ?담기|구매하기|바로 ?구매|장바구니에|放入購物車|加入購物袋|立即訂購|í körfu|į krepšelį|grozā
        |lisa ostukorvi|[uv] košaric[uo]|u korpu|\bkupi\b|\bkúpiť|objednat|в количката|заказать|commander|zamów
        |choose options|select (?:a )?(?:size|options)|[أاإ]ضا?فة? (?:[إا]لى ال|لل)(?:سلة|عربة)|اشتر
        |افزودن به سبد|הוס(?:ף|פה) לסל""",
    "prices_in": r"""(?:prices?|amounts?|currency|orders?|prix|precios?|preise|priser|preços?)\b[^.!?]{0,40}?[ (:]""",
    "related": r"""related|similar|recommend|also (?:like|bought|viewed|need|love)|may (?:also )?like
        |recently viewed|bought together|sponsored|best ?sellers|more from|complete the look|ähnliche
        |kauften auch|empfehl|similaires|aimerez|relacionad|também|correlati|gerelateerde|podobne|похожие|также
        |рекоменд|tương tự|liên quan|関連|おすすめ|相关|推荐|관련|ذات صلة""",
}
_NO_VALUE = re.compile(
    r"(?i)n/?[ad]\.?|n\. ?[va]\.|none|null|undefined|unknown|not (?:available|applicable)|false|н/д|[-–—?.0]*|.*\{\{.*"
)


@cache
def words(kind: str) -> re.Pattern[str]:
    return re.compile("(?:" + re.sub(r"\n *", "", _WORDS[kind]) + ")", re.IGNORECASE)


@cache
def label(*kinds: str) -> re.Pattern[str]:
    """Matches a label at the start of a text, with the colon or space after it."""
    either = "|".join(words(kind).pattern for kind in kinds)
    return re.compile(
        rf"[\s(\[|〈【（•*-]*(?:{either})(?:\s*#?[:：]+\s*|\s*#\s*|\.?\s+(?:[-–]\s+)?|\.?$|(?<=[#.])|(?<=[^\x00-\x7f])(?=[0-9A-Z]))",
        re.I,
    )


def is_placeholder(text: str) -> bool:
    """Whether the text stands where a value is missing, as N/A does."""
    return bool(_NO_VALUE.fullmatch(text))
