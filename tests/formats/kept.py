"""Files as people keep them: with titles, comments, their own spacing, and links in their own order."""

from difflib import ndiff

JAMR = """# River corpus, release 2. Licence: CC0.

# ::id a  ::checked   yes
# ::tok Owls never hunt mice
# ::alignments 2-3|0 0-1|0.1 1-2|0.0 9-10|0.7 ::annotator rui
# ::snt Owls never hunt mice
# ::note ask Ana
(h / hunt-01 :polarity - \n\t:ARG0 (o / owl)  # a barn owl
\t:ARG1 (m / mouse))
# The next one is disputed.


# ::tok Herons wade
# ::alignments 1-2|0
(w / wade-01 :ARG0 (h / heron))

# ::id c
# ::tok Hm
# ::alignments
(h / hesitate-01)

# End of release 2.
"""
ISI = """# ::id a
# ::tok-en Owls never hunt mice
# ::alignments-bramr 2-1 0-1.2
(h / hunt-01~e.2 :polarity -
   :ARG0 (o / owl~e.0) \n   :ARG1 (m / mouse))

# ::id b
# ::tok-en Herons wade
(w / wade-01~1 :ARG0 (h / heron))"""
IBM = """# ::id a
# ::tok Owls hunt Mickey
# ::node\to\towl\t0-1
# ::node\th\thunt-01\t1-2
# ::node\tm\tmouse\t2-3
# ::node\t0\tMickey\t2-3
# ::root\th\thunt-01
# ::edge\thunt-01\tARG0\towl\th\to\t
# ::edge\thunt-01\tARG1\tmouse\th\tm\t
# ::edge\tmouse\tvalue\tMickey\tm\t0\t
(h / hunt-01 :ARG0 (o / owl) :ARG1 (m / mouse :value "Mickey"))
"""
UMR = f"""Field notes, tape 4

{"#" * 80}
# meta-info :: sent_id = a
# :: snt1
Index:\t1\t2\t3\t4
Words:\tOwls\tnever\thunt\tmice
Part of Speech: n adv v n

# sentence level graph:
(s1h / hunt-01 \n    :ARG0 (s1o / owl)
    :ARG1 (s1m / mouse))


# alignment:
s1m: -1--1
s1o: 1-1  # or the whole phrase
s1h:3-3

# document level annotation:
(s1s0 / sentence \n    :modal ((root :modal author)))



{"#" * 80}
# :: snt2\tHerons wade

# sentence level graph:
(s2w / wade-01 :ARG0 (s2h / heron))

# alignment:
s2w: 0-0
s2h: 0-0

"""
XML = """<?xml version="1.0"?>
<!-- Licence: CC0 -->
<amrset name="river">
  <sntamr>
    <sentence id="a">Owls never hunt mice &amp; voles</sentence>
    <amr date="2020"> \n      (h / hunt-01 :polarity - \n        :ARG0 (o / owl)
        :ARG1 (m / mouse))
    </amr>
  </sntamr><sntamr><sentence
     id='b'>Herons wade, cafe\u0301 or not</sentence><amr><![CDATA[(w / wade-01 :ARG0 (h / heron))]]></amr></sntamr>
</amrset>"""
JSONL = (
    '{"semalign":1,"id":"a","mine":[1],"text":"Owls hunt","tokens":[[0,4],[5,9]],'
    '"graph":"(h / hunt-01 :ARG0 (o / owl))",'
    '"layers":[{"annotator":"rui","alignments":[{"kind":"subgraph","tokens":[1],"elements":["h"]}]}]}\n\n'
)
FILES = {"jamr": JAMR, "isi": ISI, "ibm": IBM, "umr": UMR, "xml": XML, "jsonl": JSONL}


def changes(old, new):
    """List the lines that a diff shows."""
    return [line for line in ndiff(old.split("\n"), new.split("\n")) if line[0] in "+-"]
