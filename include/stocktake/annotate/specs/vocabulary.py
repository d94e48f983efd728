"""Words that hint at specifications, or at what only looks like them. They are evidence, never a requirement."""

from __future__ import annotations

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache


class Cue(IntEnum):
    """What a heading, id or class says about the block it belongs to."""

    AGAINST = -1
    NONE = 0
    WEAK = 1
    STRONG = 2


@lru_cache(maxsize=50_000)
def fold(text: str) -> str:
    """Lower-case words without accents, with camelCase and snake_case taken apart."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold().replace("đ", "d").replace("ł", "l").replace("ı", "i")
    if not spaced.isascii():
        bare = (
            character for character in unicodedata.normalize("NFKD", spaced) if not "\u0300" <= character <= "\u036f"
        )
        spaced = unicodedata.normalize("NFC", "".join(bare))
    return " ".join(re.findall(r"[^\W_]+", spaced))


def _pattern(entries: str) -> re.Pattern[str]:
    """Entries are separated by commas. Each matches at the start of a word, and a final full stop ends the word."""
    parts = []
    for entry in filter(None, map(str.strip, entries.split(","))):
        unspaced = entry[0] >= "\u0e00" and not "\u1e00" <= entry[0] <= "\u1eff"  # Scripts that have no word breaks.
        parts.append(("" if unspaced else r"\b") + re.escape(fold(entry)) + (r"\b" if entry.endswith(".") else ""))
    return re.compile("|".join(parts))


_SPECIFICATIONS = _pattern("""
    spec., specs., specif, specyf, spezif, spesif, especif, spectab, speclist, specsheet, techspec, productspec,
    prodspec, tech data, tech detail, tech info, technical, techdata, datasheet, data sheet, fact sheet, facts.,
    attribut, attr., attrs., atribut, characteristic, chars., param, properties, property, props., additional info,
    more information, item specifics, bibliographic, caracteristi, caratteristich, karakteristi, charakteristi,
    harakteristi, kharakteristi, ficha tecnica, fiche technique, scheda tecnica, datos tecnicos, dados tecnicos,
    dati tecnici, detalhes tecnicos, detalles tecnicos, informacoes tecnicas, donnees techniques,
    informacion adicional, informacao adicional, informations complementaires, informazioni aggiuntive,
    zusatzliche information, weitere informationen, aanvullende informatie, extra informatie, informacje dodatkowe,
    technische, eigenschaften, produkteigenschaft, merkmale, produktmerkmale, produktdaten, datenblatt, kenmerken,
    eigenschappen, productspecificaties, dane techniczne, cechy, tekniska, tekniske, tekniset, egenskap, vlastnosti,
    technicke, muszaki, tulajdonsag, jellemzok, ozellik, teknik, thong so, cau hinh, характеристик, параметр,
    свойства, специфика, технически, властивості, χαρακτηριστικ, προδιαγραφ, مواصفات, المواصفات, مشخصات, מפרט, 规格,
    規格, 参数, 參數, 属性, 屬性, 仕様, スペック, 사양, 스펙, 제원, ข้อมูลจำเพาะ, คุณสมบัติ""")
_DETAILS = _pattern("""
    detail, feature, product info, item info, book info, information, about this, at a glance, overview, dimensions,
    measurements, composition, detalhe, detalle, dettagli, produktdetails, artikeldetails, produktinfo, productinfo,
    productdetails, szczegoly, chi tiet, thong tin, детали, подробн, о товаре, 详情, 詳細, 商品信息, 商品情報, 상세,
    상품정보""")
_OTHER_BLOCKS = _pattern("""
    review, rating, comment, testimonial, feedback, faq., question, qna., shipping, delivery, returns., payment,
    financing, installment, size chart, sizechart, size guide, sizeguide, sizing, size table, fit guide, compare,
    comparison, related, similar, recommend, upsell, up sell, crosssell, cross sell, also bought, also like,
    also viewed, bought together, recently, bestsell, best sell, accessories, carousel, contact, opening hours,
    store hours, store locator, footer, navigation, navbar, nav., menu, breadcrumb, filter, facet, layered,
    minicart, cart., basket, checkout, cookie, consent, newsletter, login, tier price, bulk pric, quantity discount,
    volume discount, seller, swatch, variations., configurator, bewertung, rezension, versand, lieferung, zahlung,
    grossentabelle, vergleich, ahnliche, zubehor, kontakt, offnungszeiten, avis., livraison, paiement,
    guide des tailles, comparer, comparatif, similaires, opinion, valoracion, resenas, envio, entrega,
    guia de tallas, tabla de tallas, compara, relacionad, avaliac, comentario, frete, pagamento, parcela, contato,
    atendimento, customer service, customer support, tabela de medidas, recension, spedizion, correlati, contatt,
    beoordeling, verzend, bezorg, maattabel, gerelateerd, vergelijk, opinie, dostawa, wysylka, platnos,
    tabela rozmiar, podobne, danh gia, binh luan, giao hang, khuyen mai, tuong tu, so sanh, lien he, tra gop, отзыв,
    доставк, оплат, похожи, сравн, контакт, таблица размер, размерная, рекоменд, відгук, 评价, 评论, 評價, 配送,
    运费, 尺码表, 推荐, 联系, 相关, レビュー, 送料, サイズ表, 関連, 리뷰, 배송""")
_ATTRIBUTES = _pattern("""
    weight, height, width, length, depth, dimension, size, diameter, thickness, volume, capacity, colo, material,
    fabric, finish, brand, manufactur, model, type., style, series, power, voltage, watt, battery, display, screen,
    resolution, memory, storage, processor, cpu., gpu., ram., os., operating, interface, connect, port., ports.,
    wireless, bluetooth, sensor, lens, zoom, speed, frequency, warranty, origin, country, made in, isbn, ean., upc.,
    gtin, mpn., publish, publication, author, pages., binding, format, edition, language, age., gender, fit., care.,
    pattern, shape, ingredients, flavo, composition, compatib, temperature, pressure, energy, frame, pack., gewicht,
    hohe, breite, lange., tiefe, masse., abmessung, grosse, farbe, marke., hersteller, leistung, spannung, inhalt,
    typ., herkunft, poids, hauteur, largeur, longueur, profondeur, taille, couleur, matiere, materiau, marque,
    puissance, garant, peso, altura, alto., ancho, largo., largura, comprimento, profundi, tamano, tamanho, talla,
    cor., marca., fabricante, tipo., potencia, voltagem, tensao, capacidad, memoria, tela., pantalla, bateria,
    sistema, processador, procesador, altezza, larghezza, lunghezza, misur, hoogte, breedte, lengte, diepte,
    afmeting, kleur, materiaal, merk., maat., inhoud, waga, wysokosc, szerokosc, dlugosc, wymiar, kolor, rozmiar,
    producent, marka., moc., vikt, vaegt, vekt, farg, farve, hmotnost, barva, rozmer, agirlik, renk, boyut, malzeme,
    trong luong, khoi luong, kich thuoc, mau., chat lieu, thuong hieu, xuat xu, man hinh, bao hanh, cong suat,
    dung luong, вес., вага, масса, высота, ширина, длина, глубина, размер, розмір, габарит, диаметр, толщина, объем,
    цвет, колір, материал, матеріал, бренд, производител, виробник, модель, тип., страна, мощность, напряжение,
    гарантия, состав, βαρος, χρωμα, υλικο, διαστασ, الوزن, اللون, وزن, 重量, 尺寸, 颜色, 顏色, 材质, 材質, 品牌,
    型号, 型號, 产地, 產地, 功率, 容量, 类型, 风格, サイズ, 素材, カラー, 重さ, 原産, 무게, 크기, 색상, 소재, 제조,
    น้ำหนัก, ขนาด""")
_OFFER = _pattern("""
    sku., availab, in stock, stock., categor, tag., tags., price, our price, your price, list price, sale price,
    regular price, msrp, rrp., you save, save., was., now., tax., ex tax, vat., qty., quantity., product code,
    item code, item no, reference., reward, points., condition., sold by, share, preis, uvp., verfugbar, lieferzeit,
    artikelnummer, art nr, kategor, schlagwort, prix, disponib, etiquet, precio, preco, prezzo, de., por., prijs,
    voorraad, levertijd, cena, dostepnosc, gia., tinh trang, цена, ціна, наличи, наявн, артикул, код товара,
    категори, метки, 价格, 價格, 库存, 分类, 価格, 在庫, 가격""")
# These scripts put the telling word last and no space before it, as in 販売価格.
_OFFER_WITHIN = _pattern("""
    价格, 價格, 售价, 售價, 库存, 庫存, 积分, 商品编号, 商品編號, 価格, 定価, 特価, 税込, 税抜, 在庫, ポイント,
    商品番号, 商品コード, 가격, 판매가, 소비자가, 재고, 적립금, 상품코드, ราคา""")
_NOT_ATTRIBUTES = _pattern("""
    phone., telephone., tel., fax., e mail, email, address., hotline, sac., whatsapp, call us, hours., monday,
    tuesday, wednesday, thursday, friday, saturday, sunday, mon., sat., sun., subtotal, total., cart., shipping.,
    delivery, standard shipping, standard delivery, express, next day, free shipping, ships., pickup, returns.,
    payment, rating., review, star., stars., pros., cons., posted, by., q., a., question, answer, note., please,
    warning, password, username, sort by, copyright, telefon, adres, montag, freitag, samstag, versand, lundi,
    samedi, livraison, lunes, sabado, envio, direccion, endereco, estrela, estrella, sterne, etoile, maandag,
    zaterdag, dien thoai., dia chi, sao., телефон, тел., адрес, доставка, самовывоз, итого, пн., сб., достоинства,
    недостатки, комментарий, 电话, 電話, 地址, 联系, 邮箱, 传真, 手机., 微信, 客服""")
_CLOTHING_SIZE = re.compile(r"(\d?x*[sl]|m|small|medium|large|x+ ?(small|large)|(us|uk|eu) ?\d+)( \d+)*")
_MONEY = r"(?:[$€£¥₹₽₫₩₺]|R\$|US\$|USD|EUR|GBP|CHF|kr\.?|zł|Kč|руб\.?|грн\.?|đ|元|円)"
_PRICE = re.compile(rf"{_MONEY}\s?\d|\d\s?{_MONEY}(?!\w)")


@lru_cache(maxsize=50_000)
def cue_of(words: str) -> Cue:
    folded = fold(words)
    against = _OTHER_BLOCKS.search(folded)
    if against:
        return Cue.AGAINST
    if _SPECIFICATIONS.search(folded):
        return Cue.STRONG
    return Cue.WEAK if _DETAILS.search(folded) else Cue.NONE


def says_specifications(words: str) -> bool:
    return _SPECIFICATIONS.search(fold(words)) is not None


@lru_cache(maxsize=50_000)
def kind_of_name(name: str) -> str:
    """One of "attribute", "offer" (price, stock and the like), "foreign" (no property of a product) and "unknown"."""
    folded = fold(name)
    if _OFFER.match(folded):
        return "offer"
    if _ATTRIBUTES.search(folded):
        return "attribute"
    if _OFFER_WITHIN.search(folded):
        return "offer"
    return "foreign" if _NOT_ATTRIBUTES.match(folded) or _CLOTHING_SIZE.fullmatch(folded) else "unknown"


def holds_price(text: str) -> bool:
    return _PRICE.search(text) is not None
