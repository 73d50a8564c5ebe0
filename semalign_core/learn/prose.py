"""A lesson's Markdown as HTML or plain text. With no links, images or raw HTML, a lesson can load and run nothing."""

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "list", "fence", "table", "newline"])


def paragraphs(text: str) -> str:
    return str(_MARKDOWN.render(text))


def line(text: str) -> str:
    return str(_MARKDOWN.renderInline(text))


def unmarked(text: str) -> str:
    """Return a line's words without its markup, for a table or a spreadsheet.

    >>> unmarked("Is `a*b` a **node**?")
    'Is a*b a node?'
    """
    parts = (part for token in _MARKDOWN.parseInline(text) for part in token.children or ())
    return "".join(" " if part.type.endswith("break") else part.content for part in parts)
