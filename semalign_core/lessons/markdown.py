"""A lesson's Markdown as HTML or as plain text. Links, images and raw HTML stay text."""

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "list", "fence", "table", "newline"])


def to_html(text: str) -> str:
    return str(_MARKDOWN.render(text))


def to_inline_html(text: str) -> str:
    return str(_MARKDOWN.renderInline(text))


def to_text(text: str) -> str:
    """Return a line's words without its markup, for a table or a spreadsheet.

    >>> to_text("Is `a*b` a **node**?")
    'Is a*b a node?'
    """
    parts = (part for token in _MARKDOWN.parseInline(text) for part in token.children or ())
    return "".join(" " if part.type.endswith("break") else part.content for part in parts)
