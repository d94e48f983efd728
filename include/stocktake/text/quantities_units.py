"""Units and yes/no words as shops spell them. Each family has one base unit, in which typed values are given."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple


class Unit(NamedTuple):
    base: str
    factor: float
    metric: bool = True  # Between systems a shop rounds, so values may differ a little and still agree.
    offset: float = 0.0


# Spellings are in lower case, with "_" for a space. Full stops, hyphens and spaces are ignored on look-up.
_SPELLINGS = {
    Unit("mm", 1e-6): "nm нм",
    Unit("mm", 1e-3): "μm um micron microns мкм",
    Unit("mm", 1): "mm millimeter millimeters millimetre millimetres millimètres milímetros millimetri мм 毫米 ミリ",
    Unit("mm", 10): "cm cms centimeter centimeters centimetre centimetres centimètres centímetro centímetros "
    "centimetri zentimeter см 厘米 公分 センチ",
    Unit("mm", 1e3): "m meter meters metre metres mètre mètres metro metros metri mét м метр метра метров 米 メートル",
    Unit("mm", 1e6): "km kilometer kilometers kilometres км 公里 千米",
    Unit("mm", 25.4, False): "in inch inches \" '' ” ′′ ’’ zoll pouce pouces po pulgada pulgadas pulg polegada "
    "polegadas pol pollice pollici cal cala cale cali tum tommer tuumaa palců inç "
    "дюйм дюйма дюймов 英寸 吋 インチ 인치",
    Unit("mm", 304.8, False): "ft foot feet pieds pies pés fuß футов 英尺",
    Unit("mm", 914.4, False): "yd yard yards",
    Unit("g", 1e-6): "μg mcg мкг",
    Unit("g", 1e-3): "mg milligram milligrams мг 毫克",
    Unit("g", 1): "g gr grs gm gms gram grams gramm gramme grammes gramo gramos grama gramas grammi gramów gam "
    "г гр грамм грамма граммов 克 グラム",
    Unit("g", 1e3): "kg kgs kilo kilos kilogram kilograms kilogramm kilogramme kilogrammes kilogramos quilos "
    "quilogramas chilogrammi кг килограмм килограмма 千克 公斤 キログラム",
    Unit("g", 28.349523125, False): "oz ounce ounces onza onzas onças unzen 盎司",
    Unit("g", 453.59237, False): "lb lbs pound pounds libra libras 磅",
    Unit("ml", 1): "ml milliliter milliliters millilitre millilitres mililitros cc cm3 ccm мл см3 毫升",
    Unit("ml", 10): "cl",
    Unit("ml", 100): "dl",
    Unit(
        "ml", 1e3
    ): "l ltr liter liters litre litres litro litros litri litrów lít dm3 л литр литра литров 升 リットル",
    Unit("ml", 1e6): "m3 м3 立方米",
    Unit("ml", 29.5735295625, False): "fl_oz fluid_ounce fluid_ounces",
    Unit("ml", 946.352946, False): "qt quart quarts",
    Unit("ml", 3785.411784, False): "gal gallon gallons",
    Unit("ml", 28316.846592, False): "cu_ft ft3 cubic_feet",
    Unit("m²", 1e-6): "mm2 мм2",
    Unit("m²", 1e-4): "cm2 см2",
    Unit("m²", 1): "m2 qm sqm м2 кв_м 平方米",
    Unit("m²", 0.09290304, False): "sq_ft ft2 square_feet",
    Unit("GB", 1e-6): "kb ko kilobyte kilobytes кб",
    Unit("GB", 1e-3): "mb mo mbyte megabyte megabytes мб мбайт",
    Unit("GB", 1): "gb go gbyte gbytes gigabyte gigabytes гб гбайт",
    Unit("GB", 1e3): "tb to tbyte terabyte terabytes тб тбайт",
    Unit("Mbit/s", 1e-3): "kbps kbit/s кбит/с",
    Unit("Mbit/s", 1): "mbps mbit/s мбит/с",
    Unit("Mbit/s", 1e3): "gbps gbit/s гбит/с",
    Unit("MB/s", 1): "mb/s mo/s мб/с",
    Unit("MB/s", 1e3): "gb/s go/s гб/с",
    Unit("MP", 1): "mp mpx mpix mpixel mpixels megapixel megapixels mégapixel mégapixels megapíxeles megapikseli "
    "million_pixels millions_de_pixels millones_de_píxeles milhões_de_pixels milioni_di_pixel millionen_pixel "
    "miljoen_pixels triệu_điểm_ảnh мп мпикс мегапикселей млн_пикселей 百万像素 メガピクセル",
    Unit("MP", 0.01): "万像素 萬像素 万画素 만화소",
    Unit("px", 1): "px pixel pixels píxeles pikseli пикс пикселей 像素 ピクセル",
    Unit("dpi", 1): "dpi ppi ppp",
    Unit("Hz", 1): "hz hertz гц 赫兹",
    Unit("Hz", 1e3): "khz кгц",
    Unit("Hz", 1e6): "mhz мгц",
    Unit("Hz", 1e9): "ghz gigahertz ггц",
    Unit("W", 1e-3): "mw мвт",
    Unit("W", 1): "w watt watts vatios вт ватт 瓦 ワット",
    Unit("W", 1e3): "kw kilowatt kilowatts квт 千瓦",
    Unit("Wh", 1): "wh whr whrs watt_hours втч вт·ч вт*ч",
    Unit("Wh", 1e3): "kwh квтч квт·ч квт*ч",
    Unit("V", 1e-3): "mv мв",
    Unit("V", 1): "v volt volts voltios в вольт 伏",
    Unit("V", 1e3): "kv",
    Unit("A", 1e-3): "ma ма 毫安",
    Unit("A", 1): "a amp amps ampere amperes ampères amperios а",
    Unit("mAh", 1): "mah мач ма·ч ма*ч ма/ч 毫安时",
    Unit("mAh", 1e3): "ah ач а·ч а*ч",
    Unit("Ω", 1): "ω ohm ohms ohmios ом 欧姆",
    Unit("Ω", 1e3): "kω kohm ком",
    Unit("s", 1e-3): "ms millisecond milliseconds мс 毫秒",
    Unit("s", 1): "s sec secs second seconds seconde secondes sekunde sekunden seconden segundo segundos secondi giây "
    "с сек секунд 秒",
    Unit("s", 60): "min mins minute minutes minuten minuto minutos minuti minut phút мин минут минуты 分钟 分",
    Unit("s", 3600): "h hr hrs hour hours heure heures std stunde stunden hora horas ora ore uur godz godzin timmar "
    "saat giờ ч час часа часов 小时 時間 시간",
    Unit("s", 86400): "day days jour jours tag tage día días giorno giorni dag dagen dni gün ngày день дня дней 天",
    Unit("s", 604800): "week weeks semaine semaines woche wochen semana semanas settimane weken tuần недели недель",
    Unit("month", 1): "month months mois monat monate mes meses mese mesi maand maanden miesiące miesięcy månader "
    "ay tháng мес месяц месяца месяцев 个月 ヶ月 개월",
    Unit("month", 12): "yr yrs year years an ans jahr jahre año años anno anni jaar rok lata lat år yıl năm "
    "год года лет 年 년",
    Unit("°C", 1): "°c oc celsius °с grad_celsius degrees_celsius 摄氏度",
    Unit("°C", 5 / 9, False, -160 / 9): "°f of fahrenheit degrees_fahrenheit",
    Unit("K", 1): "k kelvin к",
    Unit("°", 1): "° deg degree degrees degrés grados graus gradi graden градусов",
    Unit("Pa", 1): "pa па",
    Unit("Pa", 1e2): "hpa mbar",
    Unit("Pa", 1e3): "kpa кпа",
    Unit("Pa", 1e5): "bar bars бар",
    Unit("Pa", 1e6): "mpa мпа",
    Unit("Pa", 101325, False): "atm атм",
    Unit("Pa", 6894.757293, False): "psi",
    Unit("N·m", 1): "n·m newton_metres newton_meters newtonmeter н·м н*м",
    Unit("km/h", 1): "km/h kmh kph km/u км/ч",
    Unit("km/h", 3.6): "m/s м/с",
    Unit("km/h", 1.609344, False): "mph",
    Unit("rpm", 1): "rpm u/min tr/min giri/min tpm obr/min vòng/phút об/мин 转/分",
    Unit("fps", 1): "fps frames_per_second images/s bilder/s кадр/с кадров/с",
    Unit("dB", 1): "db dba db(a) decibel decibels дб 分贝",
    Unit("lm", 1): "lm lumen lumens lúmenes лм люмен 流明",
    Unit("lx", 1): "lx lux лк",
    Unit("cd/m²", 1): "cd/m2 nit nits кд/м2",
    Unit("g/m²", 1): "g/m2 gsm г/м2",
    Unit("kcal", 1): "kcal ккал",
    Unit("kcal", 1 / 4.184, False): "kj кдж",
    Unit("bit", 1): "bit bits бит",
    Unit("%", 1): "% percent prozent procent",
    Unit("x", 1): "x × х fach 倍",
    Unit("page", 1): "pages page seiten páginas pagine pagina's stron trang стр страниц 页 ページ",
    Unit("piece", 1): "pc pcs piece pieces pièce pièces stück stk stuk stuks pieza piezas peça peças pezzo pezzi pz "
    "unidad unidade unidades uds szt sztuk adet cái chiếc шт штук штуки 个 件 個 개",
}
_BRITISH_VOLUMES = {29.5735295625: 28.4130625, 946.352946: 1136.5225, 3785.411784: 4546.09}
# Where letter case decides: 4G is a network and 8G memory, 5M may be millions, 5S and 7a are models.
_BY_CASE: dict[str, Unit | None] = {
    **dict.fromkeys(["G", "M", "S", "H", "a", "k", "а", "С", "к", "MW", "MV", "Mb/s", "Gb/s", "of", "to", "go", "mo"]),
    **dict.fromkeys(["Nm", "NM", "N.m", "Нм"], Unit("N·m", 1)),
}
_IGNORED = str.maketrans("", "", " .-_")


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = (letter for letter in unicodedata.normalize("NFD", text) if not "\u0300" <= letter <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters))


_UNITS = {
    form: unit
    for unit, spellings in _SPELLINGS.items()
    for spelling in spellings.casefold().translate({ord("_"): None}).split()
    for form in {spelling, unaccented(spelling) if len(spelling) > 3 else spelling}
}

_YES = """yes true ja oui sí si sì sim tak ano áno igen da kyllä evet có ya ναι да есть так є
是 有 支持 はい あり 有り 対応 예 있음 نعم כן ใช่ มี ✓ ✔ ✔️ ☑ ✅ √"""
_NO = """no false nein non não nao nee nie ne nem nu nej nei ei hayır yok không tidak όχι нет ні не немає отсутствует
否 无 無 不支持 いいえ なし 無し 非対応 아니오 없음 لا לא ไม่ ไม่มี ✗ ✘ ✕ ✖ ☒ ❌"""
BOOLEANS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def find_unit(spelling: str, locale: str | None = None) -> Unit | None:
    if spelling in _BY_CASE:
        return _BY_CASE[spelling]
    unit = _UNITS.get(spelling.casefold().translate(_IGNORED))
    if unit and locale and unit.factor in _BRITISH_VOLUMES and locale[3:5].upper() in {"GB", "IE", "AU", "NZ"}:
        return unit._replace(factor=_BRITISH_VOLUMES[unit.factor])
    return unit


def spellings(*bases: str) -> list[str]:
    """How the units of these families are spelt, in lower case and without spaces."""
    return sorted(spelling for spelling, unit in _UNITS.items() if unit.base in bases)
