"""DRSs that were joined into one file are never merged or dropped, whatever their layouts."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.formats.sbn.drs import SYNSET
from semalign_core.formats.sbn.entries import read_entries
from tests.strategies import drs_texts
from tests.support import read, rows_of

SWIM = 'otter.n.01 Name "Mo" NEGATION <1 swim.v.01 Agent -1'
EAT = "heron.n.01 eat.v.01 Agent -1 Patient +1 fish.n.01"
ROWS = [("s1", "Mo never swims", SWIM), ("s2", "Herons, sadly, eat fish", EAT)]
BODIES = [
    'otter.n.01 Name "Mo"   % Mo [0-2]\n           NEGATION <1 % never [3-8]\nswim.v.01  Agent -1    % swims [9-14]\n',
    "heron.n.01 % Herons, sadly, [0-14]\neat.v.01 Agent -1 Patient +1 % eat [15-18]\nfish.n.01 % fish [19-23]\n",
]
BARE = [
    'otter.n.01 Name "Mo"\nNEGATION <1\nswim.v.01 Agent -1\n',
    "heron.n.01\neat.v.01 Agent -1 Patient +1\nfish.n.01\n",
]
WHOLE = ROWS
NO_ID = [("", text, sbn) for _, text, sbn in ROWS]
DRS_ONLY = [("", "", sbn) for _, _, sbn in ROWS]
FILES = {
    "lines": (f"{SWIM}\n{EAT}\n", DRS_ONLY),
    "blocks": ("\n".join("\n".join(row) + "\n" for row in ROWS), WHOLE),
    "tight blocks": ("".join("\n".join(row) + "\n" for row in ROWS), WHOLE),
    "blocks with no ids": ("\n".join("\n".join(row[1:]) + "\n" for row in ROWS), NO_ID),
    "table": ("".join("\t".join(row) + "\n" for row in [("id", "text", "sbn"), *ROWS]), WHOLE),
    "table, DRS first": ("".join("\t".join(row[::-1]) + "\n" for row in [("id", "text", "sbn"), *ROWS]), WHOLE),
    "rows": ("".join("\t".join(row) + "\n" for row in ROWS), WHOLE),
    "rows with no ids": ("".join("\t".join(row[1:]) + "\n" for row in ROWS), NO_ID),
    "csv": ("id,text,sbn\n" + "".join(f'{i},"{t}","{d.replace(chr(34), 2 * chr(34))}"\n' for i, t, d in ROWS), WHOLE),
    "pmb": ("".join(f"%%% Made by:\n%%% a parser\n{body}" for body in BODIES), NO_ID),
    "ours": ("".join(f"%%% id: {i}\n%%% text: {t}\n{b}\n" for (i, t, _), b in zip(ROWS, BARE, strict=True)), WHOLE),
    "commented": ("\n".join(BODIES), NO_ID),
    "commented, with no gap": ("".join(BODIES), NO_ID),
    "bare": ("\n".join(BARE) + "\n", DRS_ONLY),
}


def found(text):
    return [(entry.id, " ".join(entry.source.split())) for entry in read_entries(text) if not entry.is_blank]


@pytest.mark.parametrize("first", FILES)
def test_any_layout_can_follow_any_other(first):
    wrong = []
    for second, gap in product(FILES, ["", "\n"]):
        text, rows = FILES[first][0] + gap + FILES[second][0], FILES[first][1] + FILES[second][1]
        texts = [getattr(record, "sentence", None) for record in read(text) if record.problems == ()]
        is_right = found(text) == [(record_id, sbn) for record_id, _, sbn in rows]
        if not is_right or [s.text for s in texts if s.text] != [text for _, text, _ in rows if text]:
            wrong.append((second, gap))
    assert wrong == []


@given(st.lists(st.tuples(st.sampled_from(list(FILES)), st.sampled_from(["", "\n", "\n# Part\n"])), min_size=3))
def test_many_files_joined_keep_every_drs(parts):
    text = "".join(FILES[name][0] + gap for name, gap in parts)
    assert found(text) == [(record_id, sbn) for name, _ in parts for record_id, _, sbn in FILES[name][1]]


def test_drss_above_the_first_header_are_converted_too(semalign, tmp_path):
    (tmp_path / "in.sbn").write_text(f"{SWIM}\nrain.v.01\n{EAT}\n%%% Made by a parser\n{BODIES[0]}", "utf-8")
    done = semalign("convert in.sbn --to sbn-tsv")
    assert [row["sbn"] for row in rows_of(done.stdout)] == [SWIM, "rain.v.01", EAT, SWIM]


def test_a_joined_file_is_written_in_a_layout_with_room_for_all_of_it(semalign, tmp_path):
    (tmp_path / "in.sbn").write_text(FILES["lines"][0] + FILES["pmb"][0], "utf-8")
    done = semalign("convert in.sbn")
    assert (found(done.stdout), done.stderr) == ([("", SWIM), ("", EAT)] * 2, "")
    assert done.stdout.endswith(FILES["pmb"][0])


def test_drss_with_no_sentence_do_not_keep_the_others_from_being_aligned(semalign, tmp_path):
    (tmp_path / "in.sbn").write_text(FILES["lines"][0] + FILES["blocks"][0], "utf-8")
    done = semalign("align in.sbn --lang en")
    assert (done.stderr.count("has no text"), done.stdout.count("%%% links: semalign")) == (2, 2)
    assert [sbn for _, sbn in found(done.stdout)] == [SWIM, EAT] * 2


def test_a_change_of_layout_is_found_far_into_a_file():
    text = f"{EAT}\n" * 3000 + FILES["pmb"][0] + FILES["table"][0]
    assert [sbn for _, sbn in found(text)] == [EAT] * 3000 + [SWIM, EAT] * 2


@pytest.mark.parametrize(
    ("text", "drss"),
    [
        (f"{SWIM} % Mo never swims\n{EAT} % Herons eat fish\n", [SWIM, EAT]),
        (f"%%% Output of run 3\n{SWIM}\n{EAT}\nrain.v.01\n", [SWIM, EAT, "rain.v.01"]),
        (f"%%% Gold\n{BODIES[0]}\n{BODIES[1]}", [SWIM, EAT]),
        (f"%%% Gold\n{BARE[0]}\n{BARE[1]}", [SWIM, EAT]),
        (f"%%% p00/d0001\n{BODIES[0]}rain.v.01\n{EAT}\n", [SWIM, "rain.v.01", EAT]),
        (BODIES[0] * 2, [SWIM, SWIM]),
        (
            BODIES[0] + 'otter.n.01 Name "Mo" % Mo [0-2]\nsink.v.01 Theme -1 % sinks [3-8]\n',
            [SWIM, 'otter.n.01 Name "Mo" sink.v.01 Theme -1'],
        ),
    ],
)
def test_drss_that_share_a_header_or_have_comments_stay_apart(text, drss):
    assert [sbn for _, sbn in found(text)] == drss


@pytest.mark.parametrize(
    "body",
    [
        BODIES[0].replace("\n", "\n\n", 1),
        BARE[0].replace("\n", "\n\n", 2),
        'otter.n.01\n  Name "Mo"\nNEGATION <1 swim.v.01\n  Agent -1\n',
        'otter.n.01 Name "Mo" NEGATION <1\nswim.v.01 Agent -1\n',
        BODIES[0].replace("[3-8]", "[0-5]"),
        BODIES[0].replace("\n", "\n% a doubt\n", 1),
    ],
)
def test_one_drs_is_not_cut_at_a_stray_gap_a_line_break_or_a_slip(body):
    assert found(f"%%% id: a\n{body}") == [("a", SWIM)]


@given(st.lists(drs_texts() | st.sampled_from(["", "I cannot, sorry", "Agent -1", "a.n.01 Name 5 % b.n.01"])))
def test_ill_formed_predictions_shift_nothing(lines):
    lines = [SWIM, *(part for line in lines for part in (line, EAT, SWIM))]
    assert [entry.source for entry in read_entries("".join(f"{line}\n" for line in lines))] == lines


@pytest.mark.parametrize(
    "name", ["pmb", "ours", "commented", "blocks", "tight blocks", "table", "rows", "csv", "lines"]
)
def test_a_misspelled_concept_spoils_its_own_record_alone(name):
    text, rows = FILES[name]
    for concept in SYNSET.finditer(text.replace(",", " ")):
        broken = text[: concept.end(1)] + text[concept.end() :]
        is_first = concept[1] in ("otter", "swim")
        entries = read_entries(broken)
        assert [entry.drg is None for entry in entries] == [is_first, not is_first], broken
        assert (entries[is_first].id, entries[is_first].drg.to_sbn()) == rows[is_first][::2]
