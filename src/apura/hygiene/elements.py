"""What HTML and ARIA say each element is for."""

from collections.abc import Mapping
from enum import Enum, auto

from apura.contracts.blocks import MarkKind
from apura.hygiene.layout import Zone


class Role(Enum):
    INLINE = auto()
    UNSEEN = auto()
    BOX = auto()
    MARK = auto()
    BREAK = auto()
    IMAGE = auto()
    CONTROL = auto()
    HEADING = auto()
    CAPTION = auto()
    CODE = auto()
    QUOTE = auto()
    LIST = auto()
    ITEM = auto()
    TABLE = auto()
    ROW = auto()
    CELL = auto()


MARKS = {
    "a": MarkKind.LINK,
    **dict.fromkeys(("b", "strong"), MarkKind.STRONG),
    **dict.fromkeys(("i", "em"), MarkKind.EMPHASIS),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), MarkKind.CODE),
}

_TAGS = {
    Role.UNSEEN: "-comment script style template svg canvas iframe object embed audio video select datalist "
    "textarea input rt rp annotation annotation-xml title meta link source track noframes noembed map wbr",
    Role.BOX: "address article aside center dd details dialog div dl dt fieldset figure footer form header "
    "hgroup hr legend main nav p search section summary tbody tfoot thead",
    Role.MARK: " ".join(MARKS),
    Role.BREAK: "br",
    Role.IMAGE: "img amp-img",
    Role.CONTROL: "button label noscript",
    Role.HEADING: "h1 h2 h3 h4 h5 h6",
    Role.CAPTION: "figcaption caption",
    Role.CODE: "pre",
    Role.QUOTE: "blockquote",
    Role.LIST: "ul ol menu",
    Role.ITEM: "li",
    Role.TABLE: "table",
    Role.ROW: "tr",
    Role.CELL: "td th",
}
ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}

TAG_ZONES: dict[str, int] = {
    "article": Zone.ARTICLE,
    "main": Zone.MAIN,
    "nav": Zone.NAVIGATION,
    "aside": Zone.ASIDE,
    "header": Zone.HEADER,
    "footer": Zone.FOOTER,
    "form": Zone.FORM,
    "figure": Zone.FIGURE,
    "figcaption": Zone.CAPTION,
    "dialog": Zone.DIALOG,
    "button": Zone.CONTROL,
    "label": Zone.CONTROL,
    "noscript": Zone.NOSCRIPT,
    "li": Zone.LIST,
    "blockquote": Zone.QUOTE,
    "table": Zone.TABLE,
    "time": Zone.TIME,
    "small": Zone.SMALL,
    "details": Zone.DETAILS,
}
_ARIA_ZONES: dict[str | None, int] = {
    "article": Zone.ARTICLE,
    "main": Zone.MAIN,
    "navigation": Zone.NAVIGATION,
    "menu": Zone.NAVIGATION,
    "complementary": Zone.ASIDE,
    "banner": Zone.HEADER,
    "contentinfo": Zone.FOOTER,
    "dialog": Zone.DIALOG,
    "alertdialog": Zone.DIALOG,
    "button": Zone.CONTROL,
    "tooltip": Zone.HIDDEN,
}
_NAMES = ("id", "itemprop", "role", "data-testid", "data-component")
_ZONING = frozenset(("role", "style", "hidden", "popover", "aria-hidden", "itemprop"))
_TELLING = _ZONING.union(_NAMES)


def describe(attributes: Mapping[str, str | None]) -> tuple[str, int]:
    """An element's label, and the zones that its attributes put it in."""
    label = attributes.get("class") or ""
    if _TELLING.isdisjoint(attributes):
        return label, 0
    for name in _NAMES:
        if value := attributes.get(name):
            label = f"{label} {value}"
    if _ZONING.isdisjoint(attributes):
        return label, 0
    zone = _ARIA_ZONES.get(attributes.get("role"), 0)
    style = (attributes.get("style") or "").replace(" ", "").lower()
    is_styled_away = "display:none" in style or "visibility:hidden" in style
    if is_styled_away or "hidden" in attributes or "popover" in attributes:
        zone |= Zone.HIDDEN
    if attributes.get("aria-hidden") == "true":
        zone |= Zone.ARIA_HIDDEN
    if "articleBody" in (attributes.get("itemprop") or ""):
        zone |= Zone.ARTICLE_BODY
    return label, zone
