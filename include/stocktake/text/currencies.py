"""Currency signs and words, and the ISO 4217 codes that they can stand for."""

from __future__ import annotations

import re

CODES = frozenset(
    re.findall(
        r"\w+",
        """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF
        CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL
        HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL
        MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON
        RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX
        USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG""",
    )
)
# In running text these are far more often words or brands ("TOP 10", "AMD 5600").
_ALSO_WORDS = frozenset({"ALL", "AMD", "BOB", "CUP", "GEL", "MOP", "PEN", "SOS", "TOP", "SSP", "SLE", "STN", "SBD"})
THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})

_SIGNS_BY_CODE = {
    "EUR": "€|euro|euros|eur|евро|ευρώ|eurot|eura",
    "GBP": "£|￡",
    "USD": "US$|US $|U$S|USD$|$US|$ US|usd|美元",
    "CAD": "CA$|CAD$|CDN$|Can$|C$|C $|$ CA|$CAD",
    "AUD": "A$|AU$|AU $|AUD$",
    "NZD": "NZ$|NZ $",
    "HKD": "HK$|港幣|港元",
    "SGD": "S$|SG$",
    "TWD": "NT$|NT.|NTD",
    "MXN": "MX$|Mex$|M.N",
    "BRL": "R$|reais",
    "DOP": "RD$",
    "UYU": "$U",
    "JPY": "円",
    "CNY": "RMB|CN¥|人民币",
    "KRW": "₩|￦|원",
    "INR": "₹|रु|रू",
    "RUB": "₽|руб|рублей|рубля|рубль|р.|RUR|rub|pуб",
    "UAH": "₴|грн|гривень",
    "BYN": "бел. руб",
    "KZT": "₸|тг|тенге",
    "BGN": "лв",
    "RSD": "дин|din|рсд",
    "MKD": "ден",
    "PLN": "zł|zl|pln",
    "CZK": "Kč|Kc",
    "HUF": "Ft|forint",
    "RON": "lei",
    "TRY": "₺|TL",
    "CHF": "Fr.|SFr|chf",
    "ILS": '₪|ש"ח|ש״ח|NIS',
    "VND": "₫|đ|Đ|vnđ|vnd|đồng",
    "THB": "฿|บาท|baht",
    "IDR": "Rp",
    "MYR": "RM",
    "PHP": "₱|Php",
    "NGN": "₦",
    "GHS": "GH₵|₵",
    "KES": "KSh",
    "TZS": "TSh",
    "UGX": "USh",
    "BDT": "৳|Tk|টাকা",
    "GEL": "₾|ლარი",
    "AMD": "֏|դր",
    "AZN": "₼",
    "MNT": "₮",
    "LAK": "₭",
    "KHR": "៛",
    "CRC": "₡",
    "PYG": "₲|Gs.",
    "PEN": "S/.|S/",
    "UZS": "so'm|сум|сўм",
    "KGS": "сом",
    "ETB": "ብር",
    "SAR": "ر.س|ريال سعودي|SR|\u20c1",
    "AED": "د.إ|درهم إماراتي|Dhs",
    "KWD": "د.ك|KD",
    "BHD": "د.ب",
    "QAR": "ر.ق",
    "OMR": "ر.ع",
    "JOD": "د.ا|د.أ",
    "IQD": "د.ع",
    "TND": "د.ت|DT",
    "DZD": "د.ج|دج",
    "MAD": "د.م|DH",
    "EGP": "ج.م|جنيه|E£",
    "IRT": "تومان",  # Not in ISO 4217, but what Iranian shops write for ten rials.
}
# The first code is the sign's usual meaning, unless a bare `None` says that it has none.
_SHARED_SIGNS: dict[str, tuple[str | None, ...]] = {
    "$": ("USD", "CAD", "AUD", "NZD", "MXN", "SGD", "HKD", "TWD", "ARS", "CLP", "COP", "UYU", "BRL", "DOP"),
    "¥": ("JPY", "CNY"),
    "元": ("CNY", "TWD", "HKD"),
    "\\": (None, "JPY", "KRW"),  # Where the yen and won signs stand in their national encodings.
    "kr": (None, "SEK", "NOK", "DKK", "ISK"),
    ":-": ("SEK",),
    "rs": (None, "INR", "PKR", "LKR", "NPR", "MUR"),
    "₨": (None, "PKR", "INR", "LKR", "NPR", "MUR"),
    "ريال": (None, "SAR", "QAR", "OMR", "YER", "IRR"),
    "ریال": ("IRR",),
    "﷼": (None, "SAR", "IRR", "QAR", "OMR", "YER"),
    "درهم": (None, "AED", "MAD"),
    "دينار": (None, "KWD", "JOD", "BHD", "IQD", "DZD", "TND", "LYD"),
    "r": ("ZAR",),
    "р": ("RUB", "BYN"),
    "руб": ("RUB", "BYN"),
    "lei": ("RON", "MDL"),
}
_BY_COUNTRY = dict(
    re.findall(
        r"(\w+):(\w+)",
        """us:USD ca:CAD au:AUD nz:NZD mx:MXN sg:SGD hk:HKD tw:TWD ar:ARS cl:CLP co:COP uy:UYU br:BRL do:DOP jp:JPY
        cn:CNY se:SEK no:NOK dk:DKK is:ISK in:INR pk:PKR lk:LKR np:NPR mu:MUR sa:SAR qa:QAR om:OMR ye:YER ir:IRR ae:AED
        ma:MAD kw:KWD jo:JOD bh:BHD iq:IQD dz:DZD tn:TND ly:LYD za:ZAR by:BYN md:MDL""",
    )
)
_BY_LANGUAGE = {"ja": "JPY", "zh": "CNY", "sv": "SEK", "nb": "NOK", "nn": "NOK", "no": "NOK", "da": "DKK", "is": "ISK",
                "fa": "IRR", "ko": "KRW"}  # fmt: skip
_FULL_WIDTH = str.maketrans("＄￥﹩", "$¥$")
_CASE_MATTERS = frozenset(
    {"Ft", "TL", "RM", "SR", "KD", "DT", "DH", "NIS", "Kc", "Tk", "Fr.", "NT.", "Gs.", "S/", "S/."}
)


def _key(sign: str) -> str:
    return sign.translate(_FULL_WIDTH).casefold().rstrip(".")


_MEANINGS: dict[str, tuple[str | None, ...]] = {
    **{code.casefold(): (code,) for code in CODES},
    **{_key(sign): (code,) for code, signs in _SIGNS_BY_CODE.items() for sign in signs.split("|")},
    **_SHARED_SIGNS,
}


def _sign_pattern() -> str:
    signs = {sign for listed in _SIGNS_BY_CODE.values() for sign in listed.split("|")}
    signs |= {*_SHARED_SIGNS, "＄", "￥", "﹩"}
    exact = (signs & _CASE_MATTERS) | (CODES - _ALSO_WORDS) | {"R"}
    loose = signs - exact - {"r"}
    groups: dict[tuple[bool, bool, bool], list[str]] = {}
    for sign in sorted(exact | loose, key=lambda sign: (-len(sign), sign)):
        any_case = sign in loose and sign.lower() != sign.upper()
        groups.setdefault((not _is_spaced(sign[0]), _is_spaced(sign[-1]), any_case), []).append(re.escape(sign))
    # In this order US$ is tried before US, and $US before $.
    order = sorted(groups, key=lambda key: (key[0], key[1] != key[0], key[2]))
    return "|".join(_bounded(groups[key], not key[0], key[1], key[2]) for key in order)


def _is_spaced(letter: str) -> bool:
    """In a script with spaces, a sign must not be part of a longer word."""
    return letter.isalpha() and ord(letter) < 0x0E00


def _bounded(signs: list[str], starts_word: bool, ends_word: bool, any_case: bool) -> str:
    body = f"(?{'i' * any_case}:{'|'.join(signs)})"
    return r"(?<![^\W\d])" * starts_word + body + r"(?![^\W\d])" * ends_word


SIGN = _sign_pattern()


def certain_code(sign: str) -> str | None:
    """The code of a sign, word or code that means only one currency."""
    meanings = _MEANINGS.get(_key(sign.strip()), ())
    return meanings[0] if len(meanings) == 1 else None


def meanings_of(sign: str) -> list[str]:
    """The codes that a sign can stand for."""
    return [code for code in _MEANINGS.get(_key(sign.strip()), ()) if code]


def can_mean(sign: str, code: str) -> bool:
    return code in _MEANINGS.get(_key(sign.strip()), ()) or (sign == "$" and code.endswith("D"))


def code_in_place(sign: str, host: str | None, language: str | None) -> str | None:
    """The code of any sign, going by the shop's country domain, then its language tag, then the usual meaning."""
    meanings = _MEANINGS.get(_key(sign.strip()), (None,))
    tags = re.split("[-_]", (language or "").lower())
    domain = (host or "").rpartition(".")[2]
    if domain == "co" and not (host or "").endswith(".com.co") and tags[0] != "es":
        domain = ""  # Sold worldwide as a short .com.
    hints = _BY_COUNTRY.get(domain), _BY_COUNTRY.get(tags[-1]) if len(tags) > 1 else None, _BY_LANGUAGE.get(tags[0])
    return next((hint for hint in hints if hint and hint in meanings), meanings[0])


def share_a_sign(one: str, other: str) -> bool:
    """Whether a page could show either currency in the same way, as it can USD and CAD."""
    return one == other or any(one in meanings and other in meanings for meanings in _SHARED_SIGNS.values())
