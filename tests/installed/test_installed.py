import json
import re
import shlex
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.driving import LAPTOP, App, NamesBench, Workbench
from tests.support import ROOT

pytestmark = pytest.mark.installed
SENTENCE = "# ::snt A lontra não nada.\n(n / nadar-01 :polarity - :ARG0 (l / lontra))\n"
PAIR = 'en\tzh\tsbn_en\nLena sings.\t莉娜唱歌。\tfemale.n.02 Name "Lena"\n'
PAGES = ["", *(path.stem for path in sorted((ROOT / "pages").glob("*.py")))]
LICENCES = """
import json, importlib.metadata as m
fields = ("License-Expression", "License", "Classifier")
terms = {d.name: " ".join(v[:80] for f in fields for v in d.metadata.get_all(f, [])) for d in m.distributions()}
print(json.dumps(terms))
"""


def test_commands_work(installed, tmp_path):
    (tmp_path / "in.amr").write_text(SENTENCE, "utf-8")
    (tmp_path / "pairs.tsv").write_text(PAIR, "utf-8")
    aligned = installed.run("semalign", "align", "in.amr", "--lang", "pt", "--format", "isi", cwd=tmp_path)
    assert "(n / nadar-01~e.3 :polarity -~e.2 :ARG0 (l / lontra~e.1))" in aligned.stdout, aligned.stderr
    assert 'Name "莉娜"' in installed.run("semalign", "names", "project", "pairs.tsv", cwd=tmp_path).stdout
    scored = installed.run("semalign", "score", "amr", "--gold", "in.amr", "--pred", "in.amr", "--json", cwd=tmp_path)
    assert json.loads(scored.stdout)["metrics"]["smatch"]["matched"] == 5


def test_the_library_draws_from_the_installed_files(installed):
    script = f"import semalign; print(semalign.__file__, semalign.loads({SENTENCE!a})[0].picture('pdf')[:4])"
    ran = installed.run("python", "-c", script)
    assert ran.stdout.startswith(str(installed.folder)), ran.stderr
    assert ran.stdout.endswith(" b'%PDF'\n")


def test_every_page_runs_on_its_samples(installed, browser, database):
    app = App(database, ("serve", "--port"), launcher=[installed.find("semalign")]).start()
    try:
        with browser.new_context(viewport=LAPTOP, base_url=app.url) as context:
            page = context.new_page()
            for path in PAGES:
                page.goto(f"/{path}")
                expect(page.get_by_role("link", name="Learn", exact=True)).to_be_visible(timeout=90_000)
                expect(page).to_have_title(re.compile(path or "Corpora"))
                expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
                expect(page.locator("[data-testid=stException], [data-testid=stAlertContentError]")).to_have_count(0)
            for bench, corpus in ((Workbench(page), "Portuguese sample"), (NamesBench(page), "Names sample")):
                bench.open(corpus).press("Enter")
                expect(bench.part("#gold")).to_contain_text("1 ")
                bench.expect_saved()
    finally:
        app.kill()
    assert "Traceback" not in app.log.read_text("utf-8")


def test_nothing_installed_is_under_the_gpl_or_brings_torch(installed):
    licences = json.loads(installed.run("python", "-c", LICENCES).stdout)
    assert "MIT" in licences["typer"]
    assert [name for name, licence in licences.items() if re.search(r"GPL|General Public|EUPL", licence)] == []
    assert "torch" not in licences


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("vectors", "align in.amr --lang pt --method wmd --vectors vectors.txt"),
        ("neural", "align in.amr --lang pt --encoder ."),
        ("neural", "train drs pairs.tsv --lang en -o model"),
        ("stanza", "align in.amr --lang pt --method rules --lemmatiser stanza"),
        ("hanlp", "names project pairs.tsv --method paper --segmenter hanlp"),
        ("postgres", "export mine"),
    ],
)
def test_a_missing_extra_is_one_line_with_the_command_that_adds_it(installed, tmp_path, monkeypatch, extra, command):
    for name, text in (("in.amr", SENTENCE), ("pairs.tsv", PAIR), ("vectors.txt", "lontra 1 0\n")):
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.setenv("SEMALIGN_DB", "postgresql:///never-opened")
    ran = installed.run("semalign", *command.split(), cwd=tmp_path)
    [line] = ran.stderr.splitlines()
    assert ran.returncode == 1
    assert line.endswith(f'run: "{installed.python}" -m pip install "semalign[{extra}]"')


def test_that_command_finds_the_extra_of_the_installed_package(installed, monkeypatch):
    monkeypatch.setenv("SEMALIGN_DB", "postgresql:///never-opened")
    command = installed.run("semalign", "export", "mine").stderr.partition("run: ")[2]
    report = subprocess.check_output([*shlex.split(command), "--dry-run", "--quiet", "--report=-"])
    assert {item["metadata"]["name"] for item in json.loads(report)["install"]} == {"psycopg", "psycopg-binary"}
