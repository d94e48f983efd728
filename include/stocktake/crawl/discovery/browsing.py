"""Turning a listing's pages in a browser tab, by clicking or by scrolling."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stocktake.browser.serialise import html_of
from stocktake.crawl.discovery.paging import MORE_NAME, says_more, says_next

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab

# A virtual list keeps only the cards in view, so this moves less than a screen at a time and stops once the links
# change. At the end it steps back and forth, since "load more" triggers fire only on coming into view.
_SCROLL = """async () => {
  const frames = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
  const links = () => [...document.links].map(link => link.href).join();
  const boxes = [document.scrollingElement, ...[...document.querySelectorAll('body, main, div, section, ul')].filter(
    box => box.clientHeight > 200 && box.scrollHeight > box.clientHeight + 50
      && /auto|scroll/.test(getComputedStyle(box).overflowY))].filter(Boolean);
  const move = screens => boxes.filter(box => {
    const top = box.scrollTop;
    box.scrollBy({top: screens * Math.min(box.clientHeight, innerHeight), behavior: 'instant'});
    return box.scrollTop !== top;
  }).length;
  const before = links();
  for (let step = 0; step < 200; step++) {
    if (!move(0.8)) {
      if (step) return true;
      for (const screens of [-1, -1, 1, 1]) { move(screens); await frames(); }
      return false;
    }
    await frames();
    if (links() !== before) break;
  }
  return true;
}"""
# A list may replace its cards several times between two looks at it, so those that it drops are kept.
_KEEP_REMOVED = """() => {
  const removed = window.__stocktakeRemoved = new Set();
  new MutationObserver(changes => changes.forEach(change => change.removedNodes.forEach(node => {
    if (node.matches?.('a[href], :has(a[href])') && removed.size < 20000) removed.add(node.outerHTML);
  }))).observe(document, {childList: true, subtree: true});
}"""
_TAKE_REMOVED = """() => {
  const removed = [...window.__stocktakeRemoved || []];
  window.__stocktakeRemoved?.clear();
  return removed.map(html => /^<tr\\b/.test(html) ? `<table>${html}</table>` : html).join('');
}"""
_CONTROLS = """
  const label = e => (e.innerText || e.value || '').replace(/\\s+/g, ' ').trim() || e.ariaLabel || e.title || '';
  const names = e => `${e.getAttribute('class')} ${e.id} ${e.ariaLabel} ${e.getAttribute('rel')}`;
  const around = (e, n = 5) => n && e && e !== document.body ? names(e) + around(e.parentElement, n - 1) : '';
  const stays = e => !e.href || /^(#!?$|#[^/!]|javascript:|$)/.test(e.getAttribute('href'));
  const controls = [...document.querySelectorAll('a, button, [type=button], [role=button], [onclick], [data-page]')]
    .filter(e => e.getClientRects().length && !e.disabled && e.ariaDisabled !== 'true' && label(e).length < 60)
    .filter(e => !/slider|carousel|swiper|slick|gallery|review|calendar|facet|filter-/i.test(around(e)));
"""
_LABELS = "() => {" + _CONTROLS + "return [...new Set(controls.filter(stays).map(label))]; }"
# Links that lead elsewhere are the crawl's own business.
_CLICK = "([more, moreName, next, page]) => {" + _CONTROLS + """
  const inPager = e => /pagin|pager|paging|\\bpages\\b/i.test(around(e));
  const numbered = controls.filter(e => stays(e) && /^\\d+$/.test(label(e)));
  const control = controls.findLast(e => new RegExp(moreName, 'i').test(names(e)))
    || controls.findLast(e => stays(e) && more.includes(label(e)))
    || numbered.find(e => label(e) === String(page) && (inPager(e) || numbered.length > 1))
    || controls.findLast(e => stays(e) && inPager(e) && /next/i.test(names(e)))
    || controls.findLast(e => stays(e) && next.includes(label(e)));
  control?.click();
  return Boolean(control);
}"""  # fmt: skip


async def watch(tab: Tab) -> None:
    """From now on, `views` also gives what the page removes."""
    await tab.evaluate(_KEEP_REMOVED)


async def views(tab: Tab) -> list[str]:
    """The HTML of the page, and of the elements with links that it has removed since the last call."""
    current = await html_of(tab)
    removed = await tab.evaluate(_TAKE_REMOVED)
    return [current, f"<main><div>{removed}</div></main>"] if removed else [current]


async def click_on(tab: Tab, page: int) -> bool:
    """Click the control that brings more products, or the page with this number. False if there is none."""
    labels = await tab.evaluate(_LABELS)
    more, onward = (list(filter(says, labels)) for says in (says_more, says_next))
    return await tab.evaluate(_CLICK, [more, MORE_NAME, onward, page])


async def scroll_on(tab: Tab) -> bool:
    """Scroll until the page's links change. False if it was at its end already."""
    return await tab.evaluate(_SCROLL)
