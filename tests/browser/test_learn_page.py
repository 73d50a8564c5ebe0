import csv
import io

import pytest
from playwright.sync_api import expect

from semalign_core.lessons.lesson import Answer
from semalign_core.lessons.lesson_file import read_lesson, shipped_files
from semalign_core.model.alignment import Kind
from semalign_core.model.decision import Action, Decision, Status
from semalign_core.model.graph import NodeKind
from semalign_core.project.lessons import Lessons
from semalign_core.project.review import Review
from semalign_core.project.team.accounts import Accounts, Role
from tests.browser.driving import LAPTOP, Workbench, sign_in

READING = read_lesson(shipped_files()["reading"])


class LessonBench(Workbench):
    def open(self, lesson, item=""):
        self.page.goto(f"/Learn?lesson={lesson}&item={item}")
        expect(self.token(0)).to_be_visible()
        return self

    def expect_step(self, step):
        expect(self.part("#coach h2")).to_have_text(step.title)

    def node(self, element):
        shape = f"#graph [data-element='{element}']"
        return self.part(f"{shape}:not(.box) > text, {shape}.box > rect")  # a DRS's box has no text to click

    def make(self, step, link):
        """Make a link as the lessons say to. In a DRS, a click takes the whole line."""
        graph = step.record.graph
        nodes = [n for n in sorted(link.elements) if not graph.is_drg or graph.node[n].kind is NodeKind.CONCEPT]
        for index, node in enumerate(nodes):
            self.node(node).click(modifiers=["Shift"] if index else [])
        if link.kind is Kind.IMPLICIT:
            self.page.get_by_role("button", name="Hidden subject").click()
        if len(link.tokens) == 1:
            self.token(link.tokens[0]).click()
        else:
            self.drag(link.tokens[0], link.tokens[-1])

    def solve(self, step):
        self.expect_step(step)
        if not step.is_example:
            for link in step.solution:
                if link not in step.start:
                    self.make(step, link)
            for index, question in enumerate(step.questions):
                form = self.part(f'[data-question="{index}"]')
                if question.choices:
                    form.get_by_role("button", name=question.answers[0], exact=True).click()
                else:
                    form.locator("input").press_sequentially(question.answers[0])
            self.check("All correct")
        self.part("footer .primary").click()

    def check(self, outcome):
        self.part("footer .primary").click()
        expect(self.part("#outcome")).to_contain_text(outcome)


@pytest.fixture
def bench(page):
    return LessonBench(page)


@pytest.fixture
def keys(store):
    return {"teacher": Accounts(store).add("teacher", Role.LEAD), "ana": Accounts(store).add("ana", Role.STUDENT)}


@pytest.fixture
def teacher(browser, app, keys):
    with browser.new_context(viewport=LAPTOP, base_url=app.url) as context:
        yield context.new_page()


def rows(page, key):
    return [row.split("\t") for row in page.locator(f".st-key-{key} tr").all_inner_texts()[1:]]


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_text("utf-8-sig")


def test_a_student_finishes_a_lesson_with_one_mistake_and_the_teacher_finds_it(keys, page, bench, teacher):
    sign_in(page, keys["ana"])
    page.get_by_role("button", name="Start: Reading a graph").click()
    example, first, *others = READING.steps
    bench.solve(example)
    bench.expect_step(first)
    for node, words in (("b", (0, 1)), ("s", (2, 2)), ("b2", (4, 4))):
        bench.node(node).click()
        bench.drag(*words)
    bench.check("2 right, 1 wrong")
    expect(bench.part("#graph .mark text")).to_have_text(["2✓", "3✓", "1✗"])
    expect(bench.part("[data-verdict=wrong]")).to_contain_text("too many words. Shortest span: Leave out articles")
    bench.press("s")
    expect(bench.part("#toast")).to_have_text("The solution comes after the hints.")
    bench.press("h")
    expect(bench.part(".given-hint")).to_contain_text("Hint 1 of 2. Each of the three nodes takes one word.")
    page.reload()
    expect(bench.part("#outcome")).to_contain_text("2 right, 1 wrong")
    expect(bench.part(".given-hint")).to_have_count(1)
    bench.node("b").click()
    bench.token(1).click()
    bench.check("All correct")
    bench.press("Enter")
    for step in others:
        bench.solve(step)
    expect(bench.part("#dialog")).to_contain_text("You have finished “Reading a graph”Your first checks scored 89%.")
    page.get_by_role("button", name="Next: Concepts and words").click()
    expect(bench.part("#coach h2")).to_have_text("Meaning, not spelling")
    page.get_by_role("button", name="All lessons").click()
    expect(page.locator(".st-key-lesson-reading")).to_contain_text("✓ Scored 89%")

    sign_in(teacher, keys["teacher"]).goto("/Learn")
    teacher.get_by_text("Class", exact=True).click()
    expect(teacher.locator(".st-key-class-mistakes tr")).to_have_count(2)
    mistake = ["A baker sold the bread.", "A baker ↔ baker", "baker ↔ baker", "Shortest span"]
    assert rows(teacher, "class-mistakes") == [["1", *mistake]]
    assert rows(teacher, "class-scores") == [["ana", "89%"]]
    scores, mistakes = (
        list(csv.reader(io.StringIO(downloaded(teacher, teacher.get_by_role("button", name=f"{name} as CSV")))))
        for name in ("Scores", "Mistakes")
    )
    assert scores[1] == ["ana", "Reading a graph", "3", "3", "3", "89", "100", "4", "1", "0"]
    assert mistakes[1:] == [["1", "Reading a graph", *mistake, "ana"]]


def test_every_shipped_exercise_can_be_solved_with_the_mouse(page, bench):
    bench.open("reading")
    for text in shipped_files().values():
        for step in read_lesson(text).steps:
            bench.solve(step)
        expect(bench.part("#dialog")).to_contain_text("Your first checks scored 100%.")
        bench.part("#dialog .primary").click()
    expect(page.get_by_text("You have finished 30 of 30 exercises.")).to_be_visible()


def test_a_solution_crosses_the_socket_only_after_a_check_and_the_hints(keys, page, bench):
    frames, secret = [], b"is the past of"
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    sign_in(page, keys["ana"])
    expect(page.get_by_role("button", name="Start: Reading a graph")).to_be_visible()
    bench.open("reading", 2).node("b").click()
    bench.token(1).click()
    bench.check("1 right, 2 missing")
    bench.press("s")
    expect(bench.part("#toast")).to_have_text("The solution comes after the hints.")
    bench.press("h", "h")
    expect(bench.part(".given-hint")).to_have_count(2)
    assert secret not in b"".join(frames)
    bench.press("s")
    expect(bench.part("#links")).to_contain_text("Sold is the past of sell.")
    assert secret in b"".join(frames)
    bench.node("s").click()
    expect(bench.part("#toast")).to_contain_text("Your answer")
    bench.press("s")
    expect(bench.part("[data-verdict=missing]")).to_have_count(2)


def test_keys_undo_a_wrong_reply_and_an_unfinished_lesson(page, bench):
    bench.open("smatch", 2).press("Enter")
    expect(bench.part("#toast")).to_contain_text("There is a question to answer too")
    bench.press("ArrowDown", *["ArrowRight"] * 4, "l", "ArrowDown", "ArrowRight", "ArrowRight", "l", "z")
    expect(bench.part("#links li")).to_have_text(["1like ↔ like-01 ✕"])
    bench.part(".question input").press_sequentially("recheck")  # letters that are commands elsewhere
    bench.press("Enter")
    expect(bench.part("#outcome")).to_contain_text("1 right, 1 wrong, 3 missing")
    expect(bench.part(".question")).to_contain_text("✗ wrong Smatch: Each concept")
    bench.expect_saved()
    page.reload()
    expect(bench.part(".question input")).to_have_value("recheck")
    bench.press("b")
    expect(bench.part("#links li")).to_have_count(0)
    expect(bench.part(".question input")).to_have_value("")
    bench.press("n", "n", "n")
    expect(bench.part("#dialog")).to_contain_text("2 exercises still to finish")
    bench.press("Enter")
    expect(bench.part("#coach h2")).to_have_text("Count the triples")


def test_a_student_has_no_teachers_view_and_loses_what_is_closed_or_revoked(store, keys, page, bench):
    sign_in(page, keys["ana"]).goto("/Learn?view=class")
    expect(page.get_by_role("button", name="Start: Reading a graph")).to_be_visible()
    expect(page.locator(".st-key-learn_view button")).to_have_text(["Lessons", "Watch the aligner"])
    bench.open("names").expect_saved()
    Lessons(store).set_open("names", False)
    bench.press("n")
    expect(page.get_by_text("That lesson is not open")).to_be_visible()
    expect(page.locator(".st-key-lesson-names")).to_have_count(0)
    bench.open("reading", 2).node("b").click()
    Accounts(store).revoke("ana")
    bench.token(1).click()
    expect(page.get_by_text("Sign in to SemAlign")).to_be_visible()
    assert Lessons(store).study("ana", READING).work(READING.exercises[0]).draft is None


def test_links_made_while_the_server_is_down_are_saved_when_it_is_back(store, app, keys, page, bench):
    sign_in(page, keys["ana"])
    expect(page.get_by_role("button", name="Start: Reading a graph")).to_be_visible()
    step = READING.exercises[0]
    bench.open("reading", 2).expect_saved()
    app.kill()
    bench.make(step, step.solution[0])
    expect(bench.part("#saved")).to_have_text("1 not saved")
    app.start()
    bench.expect_saved()
    assert Lessons(store).study("ana", READING).work(step).draft.links == step.solution[:1]


def test_a_teacher_makes_a_set_from_gold_and_a_student_works_it(store, counting, keys, page, bench, teacher):
    review = Review(store, counting, "teacher")
    for item in review.items(review.queue().following(None, 12)):
        review.decide(Decision(item.label, item.id, Action.ACCEPT, Status.ACCEPTED, item.proposal, item.proposal))
    sign_in(teacher, keys["teacher"]).goto("/Learn?view=teach")
    teacher.get_by_role("combobox", name="Corpus").click()
    teacher.get_by_role("option", name="counting").click()
    for text, ticked in (("see 7", "1 ticked"), ("s12", "2 ticked")):
        teacher.get_by_label("Only sentences or ids with").fill(text)
        teacher.keyboard.press("Enter")
        expect(teacher.locator("canvas table tbody tr")).to_have_count(1)
        expect(teacher.locator("canvas table")).to_contain_text(text)
        teacher.get_by_test_id("stDataFrame").click(position={"x": 17, "y": 53}, delay=100)
        expect(teacher.get_by_text(ticked)).to_be_visible()
    teacher.get_by_label("Name of the set").fill("Week *1*")
    teacher.get_by_role("button", name="Make the set").click()
    expect(teacher.get_by_text("Week *1* is open to students, with 2 exercises.")).to_be_visible()

    sign_in(page, keys["ana"])
    page.locator("[class*=st-key-lesson-set_]", has_text="Week *1*").get_by_role("button").click()
    *_, made = Lessons(store).offered(Role.STUDENT).values()
    assert [step.title for step in made.steps] == ["s7", "s12"]
    for step in made.steps:
        bench.solve(step)
    expect(bench.part("#dialog")).to_contain_text("You have finished “Week *1*”")


def test_a_teacher_edits_a_lesson_and_is_told_of_a_mistake_in_it(store, page, bench):
    Lessons(store).study("ana", READING).check(READING.exercises[2], READING.exercises[2].right_answer)
    page.goto("/Learn?view=teach")
    text = downloaded(page, page.locator(".st-key-entry-reading").get_by_role("button", name="File"))
    page.get_by_role("tab", name="Load a lesson file").click()

    def load(edited):
        file = {"name": "mine.toml", "mimeType": "text/plain", "buffer": edited.encode()}
        page.locator("input[type=file]").set_input_files(file)

    load(text.replace("A baker sold", "A baker sells"))
    expect(page.get_by_text("Step 2: Link 2: The sentence has no “sold”.")).to_be_visible()
    load(text.replace("Make three links.", "Make <u>three</u> links.").replace("who eats", "who ate"))
    expect(page.get_by_text("Work on “In Chinese” no longer counts.")).to_be_visible()
    expect(page.locator(".st-key-entry-reading")).to_contain_text("your copy")
    bench.open("reading", 2)
    expect(bench.part("#coach")).to_contain_text("Make <u>three</u> links.")


def test_a_student_watches_both_aligners_but_not_on_an_open_exercise(keys, page, teacher, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("3 2\nchild 1 0\nkid 1 0.5\ntake 0 1\n")
    sign_in(page, keys["ana"]).goto("/Learn?view=watch")
    expect(page.locator(".card.differs b")).to_have_text(["kid", "take", "stay"])
    expect(page.get_by_role("button", name="Vectors")).to_have_count(0)
    page.get_by_role("button", name="Next phase").click()
    expect(page.locator("#graph .note-text")).to_contain_text(["0", "0.0", "0.0.0", "0.0.0.0"])
    page.get_by_role("button", name="Next phase").click()
    f1, links = page.locator("[data-figure=F1] b"), page.locator(".notation .piece")
    for position, score, count in (("20", "100%", 7), ("40", "93%", 8), ("0", "0%", 0)):
        page.locator("#threshold").fill(position)
        expect(f1).to_have_text(score)
        expect(links).to_have_count(count)

    page.get_by_role("button", name="Your own").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Sentence", exact=True).fill("A baker sold the bread")
    dialog.get_by_role("button", name="Watch").click()
    expect(dialog).to_contain_text("That is one of your exercises.")
    dialog.get_by_label("Sentence", exact=True).fill("Kids swim")
    dialog.get_by_label("Its graph").fill("(s / swim-01 :ARG0 (c / child))")
    dialog.get_by_role("button", name="Watch").click()
    expect(page.locator("#map tr:first-child th")).to_have_text(["", "Kids", "swim"])

    sign_in(teacher, keys["teacher"]).goto("/Learn?view=watch")
    teacher.get_by_role("button", name="Vectors").click()
    teacher.get_by_label("Word vectors", exact=True).fill(str(vectors))
    teacher.get_by_role("button", name="Save").click()
    expect(teacher.get_by_text("WMD", exact=True)).to_be_visible()
    page.reload()
    page.get_by_role("button", name="3. Matching").click()
    expect(page.locator("#value")).to_have_text("Threshold 1.50")
    expect(page.get_by_title("child and kids: 0.46")).to_have_count(2)
    vectors.unlink()
    page.reload()
    expect(page.get_by_text("The word vectors cannot be loaded.")).to_be_visible()
    assert "vectors.txt" not in page.content()


def type_specimen(page, sentence, graph, links=""):
    page.get_by_role("button", name="Your own").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Sentence", exact=True).fill(sentence)
    dialog.get_by_label("Its graph").fill(graph)
    dialog.get_by_label("The right links").fill(links)
    dialog.get_by_role("button", name="Watch").click()
    return dialog


def test_a_typed_sentence_is_marked_only_against_typed_links(page):
    page.goto("/Learn?view=watch")
    page.get_by_role("button", name="3. Matching").click()
    type_specimen(page, "Blorp zizz", "(z / zizz-01 :ARG0 (o / otter))")
    expect(page.locator("#map tr:first-child th")).to_have_text(["", "Blorp", "zizz"])
    expect(page.locator("#graph .mark text")).to_have_text(["2", "1"])
    expect(page.locator("[data-figure], #map .right, #map .wrong, .watch .legend")).to_have_count(0)
    expect(page.get_by_role("dialog")).to_have_count(0)
    type_specimen(page, "Blorp zizz", "(z / zizz-01 :ARG0 (o / otter))", "1-2|0")
    expect(page.locator("#graph .mark text")).to_have_text(["2✓", "1✗"])
    expect(page.locator("[data-figure=F1] b")).to_have_text("67%")


@pytest.mark.parametrize(("place", "menu"), [("/Learn?view=watch", "Vectors"), ("/Compare", "Settings")])
def test_vectors_in_the_home_of_no_user_are_a_missing_file(page, place, menu):
    page.goto(place)
    page.get_by_role("button", name=menu).click()
    box = page.get_by_label("Word vectors", exact=True)
    box.fill("~no-such-user/glove.txt")
    box.press("Enter")
    expect(page.get_by_text("~no-such-user/glove.txt: Cannot read it")).to_be_visible()


def test_class_shows_a_question_without_its_markup(store, page):
    step = READING.exercises[1]
    Lessons(store).study("ana", READING).check(step, Answer(step.solution, ("menina",)))
    page.goto("/Learn?view=class")
    expect(page.locator(".st-key-class-mistakes")).to_contain_text("What does azul (blue) modify? menina")
    assert "`" not in downloaded(page, page.get_by_role("button", name="Mistakes as CSV"))


def test_the_lesson_on_names_says_how_to_split_a_link(bench):
    step = read_lesson(shipped_files()["names"]).steps[3]
    whole = step.solution[-2].elements | step.solution[-1].elements  # ilha and Marajó, taken for one name
    bench.open("names", 4)
    expect(bench.part("#coach")).to_contain_text("Click it again to select it alone, then click its own word")
    for index, node in enumerate(sorted(whole)):
        bench.node(node).click(modifiers=["Shift"] if index else [])
    bench.token(7).click()
    bench.node("i").click()
    bench.node("i").click()
    bench.token(5).click()
    bench.check("2 right, 3 missing")
