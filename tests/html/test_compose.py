import json

import pytest

from stocktake.html.document import Document, FastPath
from stocktake.html.html5_tree import Html5Tree
from stocktake.html.page import Page
from stocktake.html.schema import things_of

WAITING = '<!--$?--><template id="B:{}"></template>{}<!--/$-->'
SHOWN = {
    "shadow root": ('<x-a><template shadowrootmode="open"><b>£5</b></template></x-a>', "£5"),
    "closed, in React's spelling": ('<x-a><template shadowRootMode="closed">£5</template>£9</x-a>', "£5"),
    "slots": (
        '<x-a><template shadowrootmode=open>A <slot name=p>none</slot> B <slot></slot> <slot name=q>C</slot></template>'
        "<i>rest</i><b slot=p>£5</b><b slot=unused>£9</b></x-a>",
        "A £5 B rest C",
    ),
    "a slot handed on": (
        "<x-a><template shadowrootmode=open><x-b><template shadowrootmode=open>[<slot></slot>]</template>"
        "<slot name=p></slot></x-b></template><b slot=p>£5</b></x-a>",
        "[£5]",
    ),
    "an ordinary template": ('<template id="row"><b>£9</b></template>£5', "£5"),
    "streamed": (WAITING.format(0, "<p>Loading</p>") + 'end</main><div hidden id="S:0"><p>£5</p></div>', "£5 end"),
    "streamed in parts": (
        WAITING.format(0, "<!--$-->a<!--/$-->b") + '</main><div hidden id="S:0"><template id="P:1"></template> '
        + WAITING.format(2, "wait") + '</div><div hidden id="S:1">£5</div><div hidden id="S:2">left</div>',
        "£5 left",
    ),
    "streamed rows": (
        "<table><tbody>" + WAITING.format("a", "") + '</tbody></table></main><table hidden><tbody id="S:a">'
        "<tr><td>Size</td><td>4</td></tr></tbody></table>",
        "Size 4",
    ),
    "named by the script": (
        WAITING.format(1, "wait") + '</main><div hidden id="S:7">£5</div><script>$RC("B:1","S:7")</script>',
        "£5",
    ),
    "never completed": (WAITING.format(0, "wait"), "wait"),
    "inside its own block": ('<div id="S:0">' + WAITING.format(0, "wait") + "</div>", "wait"),
}  # fmt: skip


def trees(html):
    page = Page.from_html(f"<!DOCTYPE html><body>{html}</body>")
    documents = Document(page), Document(page, FastPath())
    assert isinstance(documents[1].tree, Html5Tree)
    return [(document, document.tree) for document in documents]


@pytest.mark.parametrize("case", SHOWN)
def test_both_parsers_see_what_a_browser_shows(case):
    html, shown = SHOWN[case]
    for _, tree in trees(f"<main>{html}"):
        assert tree.text(tree.select(tree.root, "//main")[0]) == shown


def test_a_shadow_roots_style_stays_inside_it():
    document = Document.from_html("<x-a><template shadowrootmode=open><style>:host(.on) b{top:0}</style></template>")
    assert document.root.findtext(".//x-a/style") == "@scope {:scope.on b{top:0}}"


MARKUP = json.dumps({"@context": "https://schema.org", "@type": "Product", "sku": "Ñ-1", "name": "<b></script>"})
ELEMENT = {"type": "application/ld+json", "dangerouslySetInnerHTML": {"__html": MARKUP}}
FLIGHTS = {
    "an element": f"5:{json.dumps(['$', 'script', None, ELEMENT])}\n",
    "a row of text": f'a:T{len(MARKUP):x},{MARKUP}5:{{"dangerouslySetInnerHTML":{{"__html":"$a"}}}}\n',
    "a component's data": f'5:["$","$L3",null,{{"data":{MARKUP}}}]\n',
}


def push(call, value):
    return f"<script nonce=n>{call}.push({json.dumps(value).replace('<', chr(92) + 'u003c')})</script>"


def skus(html):
    return [[t.text("sku") for t in things_of(*each) if "product" in t.types] for each in trees(html)]


@pytest.mark.parametrize("size", [7, 50, 5000])
@pytest.mark.parametrize("between", ["", "<p>.</p>"])
@pytest.mark.parametrize("flight", FLIGHTS)
def test_json_ld_is_found_however_next_cuts_it(flight, between, size):
    text = FLIGHTS[flight]
    pushes = [push("self.__next_f", [1, text[at : at + size]]) for at in range(0, len(text), size)]
    assert skus(between.join(pushes)) == [["Ñ-1"], ["Ñ-1"]]


def test_json_ld_that_next_script_pushes():
    html = push("(self.__next_s=self.__next_s||[])", [0, {"type": "application/ld+json", "children": MARKUP}])
    assert skus(html) == [["Ñ-1"], ["Ñ-1"]]


def test_json_ld_that_is_also_a_script_is_not_doubled():
    markup = '{"@context":"https://schema.org","@type":"Product","sku":"A"}'
    flight = json.dumps({"dangerouslySetInnerHTML": {"__html": markup}})
    assert (
        skus(f'<script type="application/ld+json">{markup}</script>' + push("self.__next_f", [1, flight]))
        == [["A"]] * 2
    )
