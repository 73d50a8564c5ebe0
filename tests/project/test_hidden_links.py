"""What an annotator gets while proposals are hidden does not depend on the links that came with the file."""

import pytest

from semalign_core.formats.corpus import Format
from semalign_core.project.exports import Export, What
from semalign_core.project.imports import Imports
from semalign_core.project.lessons import Lessons
from semalign_core.project.search import Explorer
from semalign_core.project.team.assignments import Plan
from semalign_core.project.team.campaign import Campaign
from tests.browser.teams import annotate
from tests.support import aligner_for, read, write

HEAD = "# ::id b1\n# ::tok boats sink boats\n"
FILES = {
    "jamr": HEAD + "# ::alignments {0}-{1}|0.0 1-2|0 ::gold\n(s / sink-01 :ARG1 (b / boat))\n",
    "isi": HEAD + "(s / sink-01~e.1 :ARG1 (b / boat~e.{0}))\n",
}


def assigned(store, name, text):
    corpus = Imports(store).add(name, read(text), aligner_for("en")).corpus
    Campaign(store, corpus).assign(Plan(("ana",), hides_proposals=True))
    return corpus


@pytest.mark.parametrize("template", FILES.values(), ids=FILES)
def test_exports_and_pictures_show_none_of_the_files_links(store, template):
    seen = []
    for token in (0, 2):
        corpus = assigned(store, f"boats {token}", template.format(token, token + 1))
        view = Explorer(store).view(corpus, "ana", is_lead=False)
        got = {"picture": view.record(int(view.index.sentences["item"][0])).picture()}
        annotate(store, corpus, "b1", ana={"s": 1})
        for to in (to for to in Format if not to.is_drs):
            got[to] = write(Export(store, corpus, "ana").records(What.GOLD), to)
        seen.append(got)
    assert seen[0] == seen[1]


def test_hidden_sentences_follow_the_assignment(store):
    corpus = assigned(store, "boats", HEAD + "(b / boat)")
    assert (Lessons(store).hidden_sentences("ana"), Lessons(store).hidden_sentences("bo")) == (
        {"boatssinkboats"},
        set(),
    )
    corpus = assigned(store, "boats", "# ::id b2\n# ::snt Owls!\n(o / owl)")
    assert Lessons(store).hidden_sentences("ana") == {"boatssinkboats", "owls"}
    Campaign(store, corpus).assign(Plan(("ana",)))
    assert not Lessons(store).hidden_sentences("ana")
    Campaign(store, corpus).assign(Plan(("ana",), hides_proposals=True))
    Campaign(store, corpus).end()
    assert not Lessons(store).hidden_sentences("ana")
