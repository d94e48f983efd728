"""The codes on a made-up page, and which of them is its SKU."""

from __future__ import annotations

from training.elements.speaker import Speaker


class Codes:
    """`truth` is the shop's own code if the page has it anywhere, else its product id, else the model number."""

    def __init__(self, speaker: Speaker, product_id: str) -> None:
        chance, number = speaker.chance, speaker.random.randint
        sku, other, model = (f"{speaker.pick('AB-', 'K', '')}{number(1000, 999_999)}" for _ in range(3))
        has_sku = chance(0.7)
        is_in_address = has_sku and chance(0.3)
        sku = product_id if is_in_address else sku
        labelled, named, stated, posted, scripted = (has_sku and chance(share) for share in (0.5, 0.15, 0.5, 0.15, 0.1))
        has_id, id_stated, has_model = chance(0.3), chance(0.15), chance(0.25)
        self.markup = {"productID": product_id} if id_stated else {}
        if stated:  # Markup may give the database's id instead.
            self.markup["sku"] = str(number(1, 9999)) if labelled and chance(0.15) else sku
        self.variants = [{"sku": other, "price": "9999"}] * (stated and chance(0.4))
        self.state = {"sku": sku} if scripted else {}
        label = speaker.say("sku", surely=True)
        self.html = "".join((
            f"<p hidden>{label}: {other}</p>" * (labelled and chance(0.1)),
            f"<p>{label}: {model}</p>" * (labelled and is_in_address and chance(0.3)),
            f"<p>{label}: <b>{sku}</b></p>" * labelled,
            f'<p class="product-sku">{other if (stated or labelled) and chance(0.3) else sku}</p>' * named,
            f"<p>{label}: {other}</p>" * (labelled and chance(0.1)),
            f"<p>{speaker.pick('Model', 'Style')}: {model}</p>" * has_model,
            speaker.pick(f'<i data-product-id="{product_id}"></i>', f"<p>{speaker.nonsense()}: {product_id}</p>")
            * has_id,
        ))  # fmt: skip
        self.field = f'<input type="hidden" name="sku" value="{sku}">' * posted
        is_given = labelled or named or stated or posted or scripted
        self.truth = sku if is_given else product_id if has_id or id_stated else model if has_model else None
