"""A few frames and a tiny WordNet, in the layouts of the real ones."""

FRAMES = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE frameset SYSTEM "frameset.dtd">
<frameset><predicate lemma="swim">
  <roleset id="swim.01" name="move through water">
    <roles><role n="0" descr="swimmer"/><role descr="course &amp; distance" n='1'/><role n="m" descr="stroke"/></roles>
    <example><text>The otter swam the lake</text></example>
  </roleset>
  <!-- <roleset id="swim.09" name="withdrawn"/> -->
  <roleset id="swim.02" name="seem to spin"><roles><role n="1" descr="what spins"/></roles></roleset>
</predicate><predicate lemma="dive_in">
  <roleset id="dive_in.03" name="start eagerly"><roles><role n="0" descr="starter"></roles></roleset>
  <roleset id="float.01" name="stay up"><roles><role n="" descr=""/></roles></roleset>
</predicate></frameset>
"""
WORDNET = {
    "index.noun": "  1 A licence stands here.\notter n 2 1 @ 2 0 00000200 00000100  \ntime n 1 0 1 0 00000300  \n",
    "data.noun": "  1 A licence stands here.\n"
    '00000100 05 n 01 otter 0 000 | a river animal; "the otter dived"  \n'
    "00000200 27 n 01 otter 0 000 | its fur  \n00000300 28 n 01 time 0 000 | a moment  \n",
    "index.verb": "swim v 1 0 1 0 00000100  \n",
    "data.verb": "00000100 38 v 01 swim 0 000 | go through water  \n",
}


def write_frames(folder):
    (folder / "frames").mkdir()
    (folder / "frames" / "swim.xml").write_text(FRAMES, "utf-8")
    return folder / "frames"


def write_wordnet(folder):
    (folder / "wordnet").mkdir()
    for name, text in WORDNET.items():
        (folder / "wordnet" / name).write_text(text, "utf-8")
    return folder / "wordnet"
