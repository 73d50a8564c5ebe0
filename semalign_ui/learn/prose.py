"""A lesson's Markdown as HTML. It has no links, images or raw HTML, so a lesson can load and run nothing."""

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "list", "fence", "table", "newline"])


def paragraphs(text: str) -> str:
    return str(_MARKDOWN.render(text))


def line(text: str) -> str:
    return str(_MARKDOWN.renderInline(text))
