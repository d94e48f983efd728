"""A live page as HTML. Its shadow roots are written as the declarative templates that `html.compose` reads."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab

# Must run before the page's scripts: a closed root can be had only as it is made.
WATCH_SHADOW_ROOTS = """(() => {
  const roots = new WeakMap(), attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, options);
    roots.set(this, root);
    window.__stocktakeObserve?.(root);
    return root;
  };
  Object.defineProperty(window, '__stocktakeShadowRoot', {value: host => roots.get(host) || host.shadowRoot});
})()"""
_SERIALISE = """() => {
  const scopes = [document], page = document.documentElement;
  for (const scope of scopes) {
    for (const element of scope.querySelectorAll('*')) {
      const root = window.__stocktakeShadowRoot?.(element) || element.shadowRoot;
      if (root) scopes.push(root);
    }
  }
  if (scopes.length === 1) return null;
  const start = page.cloneNode(false).outerHTML.slice(0, -'</html>'.length);
  return (document.doctype ? '<!DOCTYPE html>' : '') + start + page.getHTML({shadowRoots: scopes.slice(1)}) + '</html>';
}"""


async def html_of(tab: Tab) -> str:
    return await tab.evaluate(_SERIALISE) or await tab.content()
