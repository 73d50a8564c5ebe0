"""Files that are out of step are refused, with the place where they part."""

import re

import pytest

from tests.support import NAMES_DATA, needs_data, rows_of

ROWS = [
    ("Lena drinks tea.", "莉娜 喝 茶 。", 'female.n.02 Name "Lena" drink.v.01 tea.n.01'),
    ("Otters eat fish.", "水獭 吃 鱼 。", "otter.n.02 eat.v.01 fish.n.02"),
    ("Kay buys books.", "凯 买 书 。", 'female.n.02 Name "Kay" buy.v.01 book.n.01'),
    ("Cats chase mice.", "猫 追 老鼠 。", "cat.n.01 chase.v.01 mouse.n.01"),
    ("Oliver writes letters.", "奥利弗 写 信 。", 'male.n.02 Name "Oliver" write.v.01 letter.n.01'),
]
FILES = dict(zip(("en", "zh", "sbn"), map(list, zip(*ROWS, strict=True)), strict=True))


@pytest.fixture
def names(semalign, tmp_path):
    def run(command="project", **changed):
        for name, lines in (FILES | changed).items():
            (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return semalign(f"names {command} en --zh zh --sbn sbn")

    return run


def refusal(done):
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


@pytest.mark.parametrize("side", FILES)
@pytest.mark.parametrize("end", [[], [""]], ids=["short", "blank at the end"])
def test_a_file_that_lacks_a_line_is_refused(names, side, end):
    assert "part at line 2" in refusal(names(**{side: [FILES[side][0], *FILES[side][2:], *end]}))


@pytest.mark.parametrize("command", ["tokens", "import --corpus n", "split -o sets --dev 0 --test 0"])
def test_every_command_refuses_them(names, command):
    stderr = refusal(names(command, zh=[*FILES["zh"][:2], *FILES["zh"][3:], ""]))
    assert "The English sentences and the Chinese sentences part at line 3" in stderr


def test_files_of_one_length_in_another_order_are_refused(names):
    assert "English DRSs part at line 1" in refusal(names(sbn=[*FILES["sbn"][1:], FILES["sbn"][0]]))
    turned = [FILES["sbn"][0], *FILES["sbn"][:0:-1]]
    assert "Chinese DRSs part at line 2" in refusal(names("check --sbn-zh given", given=turned))


def test_a_drs_whose_file_gives_it_another_sentence_is_refused(names):
    table = ["text\tsbn", *(f"{en.replace('.', ' .').lower()}\t{sbn}" for en, _, sbn in ROWS)]
    assert names(sbn=table).returncode == 0
    table[3] = "Rain falls.\train.n.01 fall.v.01"
    assert re.search("at line 3: it has .*Kay buys books.*, but its DRS is that of .*Rain", refusal(names(sbn=table)))


@pytest.mark.parametrize("at", [1, 4])
def test_a_line_that_is_truly_empty_spoils_only_its_row(names, at):
    done = names(zh=[*FILES["zh"][:at], "", *FILES["zh"][at + 1 :]])
    assert [row["risk"] == "1.0000" for row in rows_of(done.stdout)] == [number == at for number in range(5)]


def test_links_that_lack_a_line_are_refused(names):
    sparse = [*ROWS[:1], ("It rains hard.", "下 大 雨 。", "rain.v.01"), *ROWS[2:]]
    files = dict(zip(FILES, zip(*sparse, strict=True), strict=True))
    whole = ["0-0 1-1 2-2", "1-2", "1-1 2-2", "0-0 1-1 2-2", "1-1 2-2"]
    assert names("project --links links", links=whole, **files).returncode == 0
    assert names("project --links links", links=[*whole[:-1], ""], **files).returncode == 0
    for end in ([], [""]):
        stderr = refusal(names("project --links links", links=[*whole[1:], *end], **files))
        assert "part at the row at line 1" in stderr


@needs_data
def test_real_files_are_taken_in_step_and_refused_out_of_it(names):
    rows = rows_of((NAMES_DATA / "paper-dev.tsv").read_text("utf-8"))
    files = {name: [row[column] for row in rows] for name, column in zip(FILES, ("en", "zh", "sbn_en"), strict=True)}
    assert names("tokens", **files).returncode == 0
    files["zh"][500:700] = [*files["zh"][501:700], "多了一行。"]
    assert "part at line 501" in refusal(names("tokens", **files))
