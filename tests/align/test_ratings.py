"""The confidence that a file's links and unlinked nodes are given."""

import pytest

from semalign_core.align import Settings, load_convention, make_aligner, rate
from tests.support import read_one, spell

TEXT = """# ::tok The otters are swimming in rivers
# ::alignments {}
(s / swim-01 :ARG0 (o / otter) :location (r / river))"""


def doubts(links, convention="jamr"):
    record, rules = read_one(TEXT.format(links)), load_convention(convention)
    ours = make_aligner("en", settings=Settings(convention=rules)).align(record)
    rated = rate(record.layer(), ours, record, rules)
    unlinked = [node for node, confidence in rated.unlinked.items() if confidence < 0.85]
    return spell(record, [link for link in rated.alignments if link.confidence < 0.85]) + unlinked


@pytest.mark.parametrize(
    ("links", "doubted"),
    [
        ("1-2|0.0 3-4|0 5-6|0.1", []),
        ("0-2|0.0 2-4|0 4-6|0.1", []),  # wider spans are a habit, not a slip
        ("1-2|0.0 3-4|0 4-5|0.1", ["in=river"]),
        ("1-2|0.0 3-4|0", ["r"]),
    ],
)
def test_a_file_is_doubted_only_where_we_are_sure_of_something_else(links, doubted):
    assert doubts(links) == doubted


def test_the_convention_says_whether_links_may_share_a_word():
    links = "1-3|0.0 2-4|0 5-6|0.1"
    assert (doubts(links, "jamr"), doubts(links, "umr")) == (["otters are=otter", "are swimming=swim-01"], [])
