// Runs in the shop's page, before each call. It installs window.__stocktakeOptions once per document.
if (!window.__stocktakeOptions) {
  let elements = [];

  // Choosing an option must never send a form, whatever the page's handlers do.
  addEventListener("submit", (event) => { event.preventDefault(); event.stopImmediatePropagation(); }, true);
  HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};

  const flag = (element, name, on) => (on ? element.setAttribute(name, "") : element.removeAttribute(name));

  window.__stocktakeOptions = {
    // The page as HTML, with each element numbered and with the state that HTML does not carry.
    snapshot() {
      elements = [...document.documentElement.querySelectorAll("*")];
      const root = document.implementation.createHTMLDocument("").importNode(document.documentElement, true);
      [...root.querySelectorAll("*")].forEach((copy, number) => {
        const live = elements[number];
        if (live.tagName === "STYLE" || (live.tagName === "SCRIPT" && !live.type.includes("ld+json"))) copy.textContent = "";
        if (!document.body?.contains(live) || live.ownerSVGElement) return;
        copy.setAttribute("data-stocktake-n", number);
        if (live.tagName === "OPTION") return flag(copy, "selected", live.selected);
        if (live.tagName === "INPUT") flag(copy, "checked", live.checked);
        const style = getComputedStyle(live);
        const shown = style.display === "contents" || live.checkVisibility({ visibilityProperty: true });
        flag(copy, "data-stocktake-hidden", !shown);
        flag(copy, "data-stocktake-pointer", shown && style.cursor === "pointer");
        flag(copy, "data-stocktake-struck", shown && style.textDecorationLine.includes("line-through"));
      });
      return root.outerHTML;
    },

    press(number) {
      const element = elements[number];
      if (!element?.isConnected) return;
      if (element.tagName === "OPTION") {
        const select = element.closest("select");
        select.selectedIndex = element.index;
        for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
        return;
      }
      const how = { bubbles: true, cancelable: true, composed: true, view: window, pointerType: "mouse" };
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
        element.dispatchEvent(new PointerEvent(type, how));
      }
      element.dispatchEvent(new PointerEvent("click", how));
    },
  };
}
