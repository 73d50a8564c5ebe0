"""All that the Align page offers on a DRS reaches its SBN."""

from semalign_core.project.imports import Imports
from tests.support import aligner_for, read, spell

DRSS = "m1\nBut otters swim.\notter.n.01 swim.v.01 Agent -1\n\nm2\nIt rains.\nrain.v.01\n"


def test_a_link_on_the_outer_box_a_flag_and_a_note_are_exported(store, page, bench):
    Imports(store).add("drss", read(DRSS), aligner_for("en"))
    bench.open("drss", "m1").part('#graph [data-element="b0"] > text').click()
    bench.token(0).click()
    bench.press("Enter")
    bench.expect_at("m2")
    bench.press("f")
    page.keyboard.insert_text("Who rains?")
    bench.press("Enter")
    bench.expect_saved()
    accepted, flagged = read(bench.download("Gold plus proposals", "SBN"))
    assert "But=box" in spell(accepted)
    assert set(flagged.header) == {"# ::flagged", "# ::note Who rains?"}
