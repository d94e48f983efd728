"""Words in titles that tell one product from its neighbours, in the languages that shops commonly use."""

from __future__ import annotations

from stocktake.text.quantities_units import unaccented


def _words(text: str) -> frozenset[str]:
    """The words, also without accents where that leaves them long enough to be recognised."""
    written = text.casefold().split()
    return frozenset([*written, *(unaccented(word) for word in written if len(word) > 3)])


def _russian(*stems: str) -> str:
    return " ".join(
        stem + ending for stem in stems for ending in ("ый", "ий", "ой", "ая", "яя", "ое", "ее", "ые", "ие")
    )


_COLOURS = {
    "black": f"black schwarz noir noire negro negra preto preta nero nera zwart czarny czarna svart siyah đen "
    f"{_russian('черн', 'чёрн')} 黑色 ブラック 블랙",
    "white": f"white weiß blanc blanche blanco blanca branco branca bianco bianca wit biały biała vit hvid beyaz trắng "
    f"{_russian('бел')} 白色 ホワイト 화이트",
    "red": f"red rot rouge rojo roja vermelho vermelha rosso rossa rood czerwony röd kırmızı đỏ {_russian('красн')} "
    "红色 レッド 레드",
    "blue": f"blue blau bleu bleue azul blu blauw niebieski blå mavi {_russian('син')} 蓝色 ブルー 블루",
    "green": f"green grün vert verte verde groen zielony grön yeşil {_russian('зелен', 'зелён')} 绿色 グリーン 그린",
    "yellow": f"yellow gelb jaune amarillo amarelo giallo geel żółty sarı {_russian('желт', 'жёлт')} 黄色 イエロー",
    "orange": f"orange naranja laranja arancione oranje pomarańczowy turuncu {_russian('оранжев')} 橙色 オレンジ",
    "purple": f"purple violet lila violett morado violeta roxo viola paars fioletowy tím {_russian('фиолетов')} "
    "紫色 パープル",
    "pink": f"pink rosa rose rosé rosê roze różowy pembe hồng {_russian('розов')} 粉色 粉红色 ピンク 핑크",
    "brown": f"brown braun marron marrón marrom marrone bruin brązowy brun nâu {_russian('коричнев')} 棕色 ブラウン",
    "grey": f"grey gray grau gris cinza grigio grijs szary grå gri xám {_russian('сер')} 灰色 グレー 그레이",
    "silver": f"silver silber argent plata plateado prata prateado argento zilver srebrny gümüş bạc "
    f"{_russian('серебрист')} 银色 シルバー 실버",
    "gold": f"gold golden doré dorado oro dourado dourada ouro goud złoty guld altın vàng "
    f"{_russian('золот', 'золотист')} 金色 ゴールド 골드",
    "beige": f"beige bege beżowy {_russian('бежев')} 米色 ベージュ",
    "navy": "navy marinho marineblau dunkelblau donkerblauw granatowy ネイビー",
    "light blue": f"hellblau lichtblauw celeste azzurro {_russian('голуб')}",
    "graphite": "graphite graphit grafite grafito",
    "turquoise": "turquoise türkis turquesa turchese",
    "copper": "copper kupfer cuivre cobre",
    "platinum": "platinum platina platino",
    "anthracite": "anthracite anthrazit antracita antraciet",
}
_OTHER_COLOURS = "bronze burgundy champagne charcoal coral cyan indigo ivory khaki lavender magenta maroon teal xanh"
COLOURS = {word: colour for colour, words in _COLOURS.items() for word in _words(words)}
COLOURS |= {word: word for word in _words(_OTHER_COLOURS)}
# Makers' colour names. Before a plain colour, as in "Midnight Black", they are only ornament.
FANCY_COLOURS = _words("midnight starlight obsidian onyx porcelain titânio mint lilac cream slate aqua lime")
COLOURS |= {word: word for word in FANCY_COLOURS}
SHADES = dict.fromkeys(_words("light hell clair claro chiaro licht светло"), "light")
SHADES |= dict.fromkeys(_words("dark dunkel foncé oscuro escuro scuro donker темно"), "dark")
SHADES_AFTER = _words("clair claro chiaro foncé oscuro escuro scuro")  # These follow their colour.

# A model with one of these is another model than the one without.
EDITIONS = _words(
    """pro max plus mini ultra lite air prime neo edge play power note tab fold flip slim sport active classic nano
    micro turbo evo xtra maxi junior fe se xt gt ti xr super oled 5g ii iii iv vi vii viii ix mark mk mkii mkiii gen
    watch buds про макс плюс мини"""
)
# Unless the next word shows that it describes a feature.
FEATURE_AFTER_EDITION = _words("hd amoled retina wide zoom usb sd hdmi sim supply cord light slim thin compact")
SIZES = _words("xxs xs xl xxl xxxl 2xl 3xl 4xl small medium large")
BUNDLES = _words("kit bundle combo accessory accessories комплект")
CONDITIONS = _words(
    "refurbished renewed used generalüberholt gebraucht reconditionné reacondicionado recondicionado usado seminovo "
    "ricondizionato восстановленный"
)
# Things sold for a product, under its name. The second kind also turns up in lists of the product's own features.
_ACCESSORIES = {
    "case": "case cover hülle schutzhülle coque housse étui funda carcasa capa capinha custodia hoes hoesje ốp чехол "
    "护套 机壳 护壳 ケース カバー",
    "protector": "protector schutzfolie panzerglas película пленка 贴膜",
    "strap": "strap correa pulseira cinturino ремешок",
    "replacement": "replacement spare ersatz repuesto rechange ricambio",
    "cartridge": "cartridge patrone cartouche cartucho cartuccia картридж",
}
_PARTS = {
    "battery": "battery akku batterie batería batteria accu аккумулятор",
    "charger": "charger ladegerät chargeur cargador carregador caricabatterie oplader зарядное",
    "cable": "cable kabel câble cabo cavo кабель",
    "adapter": "adapter adaptor adaptateur adaptador адаптер",
    "holder": "holder halterung suporte soporte",
    "lens": "lens objektiv objectif objetivo lente obiettivo объектив",
    "bag": "bag tasche sac bolsa borsa сумка",
}
IN_ENGLISH = {word: english for english, words in (_ACCESSORIES | _PARTS).items() for word in _words(words)}
ACCESSORIES = _words("sleeve pouch skin holster refill toner decal") | _ACCESSORIES.keys()
PARTS = _words("mount stand dock filter remote tripod cap hood manual grip") | _PARTS.keys()
# After a "+". Memory cards are thrown in, but a card can as well be the product itself.
EXTRAS = ACCESSORIES | PARTS | _words("card karte carte cartão tarjeta")
# What shops put beside a model's name to say what kind of thing it is. Two shops seldom choose alike.
KINDS = _words(
    """smartphone phone mobile cell cellphone handy celular móvil teléfono telefone téléphone telefon смартфон телефон
    laptop notebook portátil ordinateur portable ноутбук computer pc tablet tablette tableta планшет monitor écran
    camera kamera digitalkamera cámara câmera fotocamera appareil photo фотоаппарат digital numérique compact mirrorless
    point shoot
    dslr tv television fernseher téléviseur televisor телевизор smart headphones kopfhörer casque auriculares наушники
    speaker lautsprecher printer drucker imprimante impresora принтер drive ssd external externe externo wireless
    powerbank bluetooth electric cordless waterproof unlocked dual gaming"""
)
FOR = _words(
    "for fits compatible für passend kompatibel pour para compatível per compatibile voor dla för для cho 适用"
)
WITH = _words("with w incl including includes mit inkl avec con com met med с kèm")
FILLERS = _words(
    """the and of in on by an to de da do del la le les el los las der die das und et en em du des di il het van
    buy new online sale cheap best price free shipping official genuine original kaufen günstig neu acheter comprar
    kopen купить colour color cor farbe couleur kleur цвет màu size model modelo 3g 4g"""
)
NO_BRAND = _words("generic unbranded none unknown other others oem noname nobrand na 其他 无 无品牌")
COMPANY_FORMS = _words("inc corp corporation co company ltd limited llc gmbh ag sa bv srl group electronics")

COLOUR_FEATURES = _words("colour color farbe couleur cor colore kleur kolor färg renk цвет màu màusắc 颜色 カラー 색상")
NO_COLOUR = _words("n na none yes no various assorted multi multicolor multicolour mehrfarbig other unknown")
PACK_FEATURES = _words(
    """packsize packquantity packagequantity itempackagequantity quantityperpack unitsperpack piecesperpack packof
    numberofitems multipack packungsgröße packungsinhalt stückzahl mengeproverpackung quantitéparpaquet
    unidadesporpaquete quantidadeporembalagem quantitàperconfezione aantalstuks aantalperverpakking
    количествовупаковке 包装数量 入数"""
)
