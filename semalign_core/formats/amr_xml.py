"""AMR-BR's XML: `<sentence id>` and `<amr>` elements in turn.

The published file is not well-formed XML, so this uses the forgiving HTML tokeniser, which also fetches no DTD
and expands no entity that a file defines.
"""

from html.parser import HTMLParser

from semalign_core.formats.blocks import Block
from semalign_core.formats.metadata import comment


def split(text: str) -> list[Block]:
    collector = _Collector()
    collector.feed(text)
    collector.close()
    collector.finish_element()
    return [block for block in collector.blocks if block.comments or block.graph]


class _Collector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self.element, self.previous, self.first_line = "", "", 0
        self.attributes: dict[str, str] = {}
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("sentence", "amr"):
            self.finish_element()
            self.element, self.first_line = tag, self.getpos()[0]
            self.attributes = {key: value for key, value in attrs if value}
        elif self.element == "sentence":
            self.pieces.append(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("sentence", "amr", "sntamr"):
            self.finish_element()
        elif self.element == "sentence":
            self.pieces.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if self.element:
            self.pieces.append(data)

    def unknown_decl(self, data: str) -> None:
        self.handle_data(data.removeprefix("CDATA["))

    def finish_element(self) -> None:
        if not self.element:
            return
        if self.element == "sentence" or self.previous != "sentence":
            self.blocks.append(Block())
        block, content = self.blocks[-1], "".join(self.pieces)
        block.comments += [(self.first_line, comment([pair])) for pair in self.attributes.items()]
        if self.element == "sentence":
            block.comments.append((self.first_line, comment([("snt", " ".join(content.split()))])))
        else:
            numbered = enumerate(content.split("\n"), self.first_line)
            block.graph = [(number, line.rstrip()) for number, line in numbered if line.strip()]
        self.previous, self.element, self.pieces = self.element, "", []
