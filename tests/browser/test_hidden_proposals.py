"""Whoever annotates without proposals meets none on Learn."""

import pytest
from playwright.sync_api import expect

from semalign_core.lessons.lesson_file import shipped_files
from semalign_core.paths import RESOURCES
from semalign_core.project.corpora import find_corpus
from semalign_core.project.imports import Imports
from semalign_core.project.lessons import Lessons
from semalign_core.project.samples import add_samples_once
from semalign_core.project.team.accounts import Accounts, Role
from semalign_core.project.team.assignments import Plan
from semalign_core.project.team.campaign import Campaign
from tests.browser.driving import sign_in
from tests.browser.test_learn_page import type_specimen
from tests.support import aligner_for, read

BOAT = "(s / sink-01 :ARG1 (b / boat))"
LESSON = f"""id = "boats"
title = "Boats"
summary = "From the corpus."
[[step]]
example = true
title = "A boat"
text = "Look."
language = "en"
sentence = "The boat sank."
graph = "{BOAT}"
links = [{{ words = "boat", nodes = "b" }}, {{ words = "sank", nodes = "s" }}]
[[step]]
title = "A ship"
text = "Link."
language = "en"
sentence = "Ships"
graph = "(s / ship)"
links = [{{ words = "Ships", nodes = "s" }}]
hints = ["One link."]
"""


@pytest.fixture
def keys(store):
    return {"lead": Accounts(store).add("lead", Role.LEAD), "ana": Accounts(store).add("ana", Role.ANNOTATOR)}


@pytest.fixture
def boats(store):
    return Imports(store).add("boats", read(f"# ::id b1\n# ::tok The boat sank .\n{BOAT}"), aligner_for("en")).corpus


def search_sentences(page, text):
    box = page.get_by_role("combobox", name="Sentence")
    box.click()
    box.fill(text)
    return page.get_by_role("listbox")


@pytest.mark.parametrize("name", ["ana", "lead"])
def test_a_sample_with_hidden_proposals_cannot_be_watched(store, keys, page, name):
    add_samples_once(store)
    sample = find_corpus(store, "English sample")
    sentence = read((RESOURCES / "en" / "samples.amr").read_text("utf-8"))[0].sentence.text
    Campaign(store, sample).assign(Plan((name,), hides_proposals=True))
    sign_in(page, keys[name]).goto("/Learn?view=watch")
    expect(search_sentences(page, sentence)).to_contain_text("No results")
    Campaign(store, sample).end()
    page.reload()
    expect(search_sentences(page, sentence)).to_contain_text(sentence)


@pytest.mark.parametrize("name", ["ana", "lead"])
def test_a_sentence_typed_before_it_was_assigned_is_withdrawn(store, boats, keys, page, name):
    sign_in(page, keys[name]).goto("/Learn?view=watch")
    type_specimen(page, "the boat sank", BOAT)
    expect(page.locator(".tokens p")).to_have_text("the boat sank")
    expect(page.get_by_role("dialog")).to_have_count(0)
    Campaign(store, boats).assign(Plan((name,), hides_proposals=True))
    dialog = type_specimen(page, "The boat sank!", BOAT)
    expect(dialog).to_contain_text("While proposals are hidden from you")
    expect(page.locator(".tokens p")).to_contain_text("Two kids")


def test_a_lesson_that_solves_an_assigned_sentence_is_not_offered(store, boats, keys, page):
    Lessons(store).load(LESSON)
    sign_in(page, keys["ana"]).goto("/Learn")
    expect(page.locator(".st-key-lesson-boats")).to_be_visible()
    Campaign(store, boats).assign(Plan(("ana",), hides_proposals=True))
    page.goto("/Learn?lesson=boats")
    expect(page.get_by_text("That lesson is not open")).to_be_visible()
    expect(page.locator("[class*=st-key-lesson-]")).to_have_count(len(shipped_files()))
