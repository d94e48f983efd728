import signal

import psutil
import pytest

from stocktake.browser.render import Renderer
from stocktake.errors import PageError
from stocktake.html.document import Document

PAGE = """<!doctype html><link rel=stylesheet href="/a.css"><link rel=stylesheet href="/gone.css">
<meta http-equiv=refresh content="0;url=/elsewhere">
<h1>Name</h1><div class=tab><table><tr><td>Weight<td>5 g</table></div><script>document.body.remove()</script>"""
SHEETS = {"https://shop.example/a.css": b"h1{font-size:40px} .tab{display:none}"}


def test_stored_stylesheets_apply_and_scripts_do_not_run(renderer):
    document = Document.from_html(PAGE, "https://shop.example/p")
    rendering = renderer.render(document, SHEETS.get)
    assert rendering.box(document.root.find(".//h1")).font_size == 40
    assert (rendering.snapshot.stylesheets_loaded, rendering.snapshot.stylesheets_missing) == (1, 1)


def test_hidden_tabs_have_boxes_once_revealed(renderer):
    document = Document.from_html(PAGE, "https://shop.example/p")
    rendering = renderer.render(document, SHEETS.get)
    name, value = document.root.iter("td")
    assert rendering.box(name) is None
    assert rendering.box(name, revealed=True).y == rendering.box(value, revealed=True).y
    assert [run.text for run in rendering.layout(revealed=True).runs] == ["Name", "Weight", "5 g"]


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_crashed_or_hung_browser_costs_at_most_its_page(fault):
    page = Document.from_html("<h1>Lamp</h1>")
    others = set(psutil.Process().children(recursive=True))
    with Renderer(seconds=8) as renderer:
        renderer.render(page)
        browser = [
            one for one in psutil.Process().children(recursive=True) if one not in others and "chrom" in one.name()
        ]
        assert browser
        for process in browser:
            process.send_signal(fault)
        if fault == signal.SIGSTOP:
            with pytest.raises(PageError, match="more than 8 seconds"):
                renderer.render(page)
        assert renderer.render(page).box(page.root.find(".//h1")).width > 0
    _, alive = psutil.wait_procs(browser, timeout=5)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
