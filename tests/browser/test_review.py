"""A whole review, from a file's links to exported gold, in both browsers."""

import pytest

from semalign_core.project.exports import Export, What
from semalign_core.project.imports import Imports
from tests.browser.windows import FIREFOX, ChromiumWindow, firefox_window
from tests.support import aligner_for, lacking, read, spell

# The first sentence's links are wrong: `otter` has "The", and `dive-01` has no word.
STORY = """# :: snt1
Words: The otters have dived
Morphemes: the otter -s have dive -d
Morpheme Gloss(English): DEF otter -PL PRF dive -PTCP
Translation(Spanish): Las nutrias se han zambullido

# sentence level graph:
(s1d / dive-01 :ARG0 (s1o / otter :refer-number plural) :aspect performance)

# alignment:
s1d: 0-0
s1o: 1-1

# document level annotation:


# :: snt2
Words: They swim

# sentence level graph:
(s2s / swim-01 :ARG0 (s2t / thing :refer-number plural) :aspect activity)

# alignment:
s2s: 2-2
s2t: 1-1

# document level annotation:
(s2s0 / sentence :temporal ((s1d :after s2s)) :coref ((s1o :same-entity s2t)))


# :: snt3
Words: כלב המים שוחה

# sentence level graph:
(s3s / שוחה :ARG0 (s3k / כלב))

# alignment:
s3s: 3-3
s3k: 1-1

# document level annotation:

"""
WORDS = "#links [data-link] > :nth-child(2)"


@pytest.fixture(params=["chromium", "firefox"])
def window(request, app, tmp_path):
    if request.param == "chromium":
        yield ChromiumWindow(request.getfixturevalue("page"))
        return
    if not FIREFOX:
        lacking("Firefox is not on PATH; install it or set FIREFOX")
    with firefox_window(tmp_path) as opened:
        yield opened


def test_a_story_is_reviewed_by_keys_and_mouse(store, app, window):
    corpus = Imports(store).add("story", read(STORY), aligner_for("en")).corpus
    window.open(f"{app.url}/Align?corpus=story&by=ana")
    window.expect("#sentence [data-token='1'] small", "otter -s", "otter -PL")
    window.expect("#free-lines", "Las nutrias se han zambullido")
    window.expect("#links li [data-node]", "dive-01", "otter")  # UMR's attributes take no words
    window.expect("#hint b", "otter")
    window.press("6", "e", "b", "2")  # the likeliest fix elsewhere, and then the aligner's own choice for a node
    window.expect(WORDS, "dived", "otters")
    window.expect("#hint .left", "No doubt left")
    window.press("e", "a", "Shift+ArrowLeft", "Shift+ArrowLeft")
    window.expect(WORDS, "otters have dived", "otters")  # UMR shares words
    window.press(",", "z", "y", "r")
    window.expect("#toast", "The umr convention has no place for a link on a relation.")
    window.press("c", "Escape", "e", "b")
    window.expect("#context .relation > span", "otter :same-entity thing (1 sentence on)")

    window.press("Enter")
    window.expect(
        "#context p:not(.relation, .none) > span", "The otters have divedLas nutrias se han zambullido", "כלב המים שוחה"
    )
    window.press("Escape")
    window.click('#graph [data-element="s2t"] > text')
    window.click("#sentence [data-token='1']")
    window.expect(WORDS, "swim")
    window.press("w", "a", "Enter")  # the letter is not taken for A, which accepts

    window.expect("#label", "snt3")
    assert window.box("#sentence [data-token='0']")["x"] > window.box("#sentence [data-token='1']")["x"]
    window.press("e", "b", "Shift+ArrowLeft", "Enter")
    window.expect("#gold", "3 gold")
    window.expect("#saved", "✓ Saved")
    assert [spell(record) for record in Export(store, corpus, "ana").records(What.GOLD)] == [
        ["otters=otter", "have dived=dive-01"],
        ["They=thing", "swim=swim-01"],
        ["כלב המים=כלב", "שוחה=שוחה"],
    ]
    window.open(f"{app.url}/Align?corpus=story&by=ana&item=snt1")
    window.expect(WORDS, "have dived", "otters")
