"""A parser's graphs become PENMAN, also without their sentences."""


def test_pointers_without_sentences_are_converted_and_a_bad_graph_keeps_its_place(semalign, tmp_path):
    lines = ["( <pointer:0> swim-01 :ARG0 ( <pointer:1> otter ) )</AMR>", "( <pointer:0> eel", "( <pointer:0> owl )"]
    (tmp_path / "out.txt").write_text("\n".join(lines))
    done = semalign("convert out.txt --to jamr")
    assert done.stdout == "(z0 / swim-01 :ARG0 (z1 / otter))\n\n(z0 / eel\n\n(z0 / owl)\n\n"
    assert (done.returncode, done.stderr.count("out.txt, line 2")) == (0, 1)
