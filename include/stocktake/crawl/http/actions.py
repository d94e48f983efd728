"""Links that do something when followed: fill a cart, log out, switch the currency.

Only whole path segments and parameters count, so that a product called "golf-cart" or "basket" is still fetched.
"""

from __future__ import annotations

import re
from urllib.parse import unquote

from stocktake.crawl.urls.path_words import any_of

_LIST, _VERB = any_of("list_path"), any_of("change_path")
_DEED = (
    rf"{_VERB}[-_]?(?:item|product)?[-_]?{any_of('joining_path')}?[-_]?{_LIST}|{_LIST}[-_]?{_VERB}"
    rf"|{any_of('action_path')}"
)
_END = r"(?:\.(?:php|aspx?|jsp?|do|html?|json))?(?:[/;]|$)"
_PATH = re.compile(
    rf"/(?:{_DEED}){_END}"
    rf"|/(?:{_LIST})/(?:index/|items?/|line-item/|product/|\d+/)?(?:{_VERB})(?:[-_]?(?:item|product|article))?{_END}"
    rf"|^(?:/index\.php)?(?:/[a-z]{{2}}(?:[-_][a-z]{{2}})?)?/(?:checkout|wish[-_]?lists?|compare){_END}"
    r"|^/cart/\d+:\d+|/(?:directory/currency/switch|stores/store/switch|order/reorder)/|/(?:uenc|form_key)/"
)
_QUERY = re.compile(
    rf"(?:^|[&;])(?:{_DEED}|(?:remove|undo|delete)[-_]item)(?:[=&;]|$)"
    r"|(?:^|[&;])(?:action|act|do|cmd|task|op|fnc|mode|route|dispatch|controller|main_page|wc-ajax)="
    rf"(?:[^&;]*[-_./|])?(?:{_DEED}|(?:{_VERB})(?:[-_]?(?:item|product))?|buy|tobasket|notify)(?:[-_./&;]|$)"
    r"|(?:^|[&;])(?:add|delete|remove)=[^&;]"
)
# A link that carries a token against forged requests has something to protect. Harmless forms carry one too.
_TOKEN = re.compile(r"(?:^|[&;])(?:_wpnonce|form_key|uenc)=")


def acts(path: str, query: str) -> bool:
    if _PATH.search(unquote(path).lower()):
        return True
    return bool(query and (form_acts(query) or _TOKEN.search(query)))


def form_acts(fields: str) -> bool:
    return bool(_QUERY.search(unquote(fields).lower()))
