"""The same three sentences in each layout of AMR. All are written for these tests."""

import json

from semalign_core.formats.table import write_csv

SENTENCES = ["Otters swim.", "Ana did not wait, sadly.", "Snow falls."]
GRAPHS = [
    "(s / swim-01\n   :ARG0 (o / otter))",
    '(w / wait-01 :polarity -\n   :ARG1 (p / person :name (n / name :op1 "Ana")))',
    "(f / fall-01\n   :ARG1 (s / snow))",
]
ROWS = [
    {"id": f"r{n}", "split": "dev", "utt": sentence, "note": "a :: b", "raw_amr": graph}
    for n, (sentence, graph) in enumerate(zip(SENTENCES, GRAPHS, strict=True), 1)
]
PENMAN = "".join(f"# ::id {row['id']}\n# ::snt {row['utt']}\n{row['raw_amr']}\n\n" for row in ROWS)

POINTER = """\
# ::id r1
# ::snt Otters swim.
( <pointer:0> swim-01 :ARG0 ( <pointer:1> otter ) )</AMR>

# ::id r2
# ::snt Ana did not wait, sadly.
<s> ( <pointer:0> wait-01 :polarity - :ARG1 ( <pointer:1> person :name ( <pointer:2> name :op1 <lit> Ana </lit> ) ) )

# ::id r3
# ::snt Snow falls.
(<pointer:0> fall-01 :ARG1 (<pointer:1> snow))
"""

CHAT = f"""\
# ::id r1
# ::snt Otters swim.
Sure! Here it is (in PENMAN):

```lisp
{GRAPHS[0]}
```

### Explanation
- **AMR root**: (s / swim-01)
(o / otter) is the one who swims.

# ::id r2
# ::snt Ana did not wait, sadly.
Sentence: Ana did not wait, sadly.
**AMR:** {GRAPHS[1]}
Let me know if you need more.

# ::id r3
# ::snt Snow falls.
The graph is: `(f / fall-01 :ARG1 (s / snow))`.
"""

IBM = """\
# ::id r1
# ::snt Otters swim.
# ::tok Otters swim .
(s / swim-01~1
   :ARG0 (o / otter~0))

# ::id r2
# ::snt Ana did not wait, sadly.
# ::tok Ana did not wait , sadly .
(w / wait-01~3 :polarity -~1,3
   :ARG1 (p / person~0 :name (n / name~0 :op1 "Ana"~0)))

# ::id r3
# ::snt Snow falls.
# ::tok Snow falls .
(f / fall-01~1
   :ARG1 (s / snow~0))
"""

CHINESE = """\
# ::id r1 ::2020-01-01 10:00:00
# ::snt 水獭 在 河 里 游
# ::wid x1_水獭 x2_在 x3_河 x4_里 x5_游 x6_
(x5 / 游-01
      :arg0()  (x1 / 水獭)
      :location(x2_x4/在里)  (x3 / 河))

# ::id r2
# ::snt 安娜 · 林 想 等 她 的 30余 猫
# ::wid x1_安娜 x2_· x3_林 x4_想 x5_等 x6_她 x7_的 x8_30余 x9_猫
(x4 / 想-02
      :arg1()  (x5 / 等-01
            :arg0()  (x20 / person)
            :arg1()  (x9 / 猫
                  :quant()  (x8_1_2 / 30)
                  :poss(x7/的)  (x6 / x20)))
      :arg0()  (x20 / person
            :name()  (x1_x3 / name :op1 x1/安娜  :op2 x3/林 )))

# ::id r3
# ::snt 雪 不 下
# ::wid x1_雪 x2_不 x3_下
(x3/下-01
    :polarity()(x2/-)
    :arg0()(x1/雪))
"""


def _mrp(row, nodes, edges):
    head = {"id": row["id"], "flavor": 2, "framework": "amr", "time": "2020-01-01", "input": row["utt"], "tops": [0]}
    listed = [{"source": source, "target": target, "label": label} for source, label, target in edges]
    return json.dumps(head | {"nodes": [{"id": at} | node for at, node in enumerate(nodes)], "edges": listed}) + "\n"


def _at(start, end):
    return [{"from": start, "to": end}]


_WAIT = {"label": "wait-01", "properties": ["polarity"], "values": ["-"], "anchorings": [_at(8, 11)]}
_NAME = {"label": "name", "properties": ["op1"], "values": ["Ana"], "anchors": _at(0, 3)}
MRP = (
    _mrp(ROWS[0], [{"label": "swim-01", "anchors": _at(7, 11)}, {"label": "otter"}], [(0, "ARG0", 1)])
    + _mrp(ROWS[1], [_WAIT, {"label": "person"}, _NAME], [(1, "name", 2), (0, "ARG1", 1)])
    + _mrp(ROWS[2], [{"label": "fall-01"}, {"label": "snow"}], [(1, "ARG1-of", 0)])
)

_TABLE = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
DATA_SETS = {
    "lines": ("amr-jsonl", "".join(json.dumps(row) + "\n" for row in ROWS)),
    "compact": ("amr-jsonl", "".join(json.dumps(row, separators=(",", ":")) + "\r\n" for row in ROWS)),
    "nested": (
        "amr-jsonl",
        "".join(json.dumps({"id": r["id"], "a": [{"text": r["utt"]}, {"text": r["raw_amr"]}]}) + "\n" for r in ROWS),
    ),
    "stream": ("amr-jsonl", "".join(json.dumps(row, indent=1) + "\n" for row in ROWS)),
    "array": ("amr-json", json.dumps(ROWS)),
    "indented": ("amr-json", "\ufeff" + json.dumps(ROWS, indent=2) + "\n"),
    "splits": ("amr-json", json.dumps({"train": ROWS[:2], "test": ROWS[2:], "licence": "CC0"}, indent=2)),
    "typed": ("amr-json", "```json\n// Mine\n" + json.dumps(ROWS, indent=2).replace('"\n  }', '",\n  }') + "\n```\n"),
    "csv": ("amr-csv", "\ufeff" + write_csv(_TABLE)),
    "titled": ("amr-csv", write_csv([["My corpus", "", "", "", ""], [""] * 5, *_TABLE])),
    "tsv": ("amr-tsv", "".join("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in _TABLE)),
}
LAYOUTS = DATA_SETS | {
    "pointer": ("pointer", POINTER),
    "chat": ("chat", CHAT),
    "ibm": ("ibm-training", IBM),
    "chinese": ("chinese-amr", CHINESE),
    "mrp": ("mrp", MRP),
}
