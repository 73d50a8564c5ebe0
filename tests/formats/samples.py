"""A clean file of two records in each format."""

from tests.support import read, write

AMR = """# ::id s1
# ::snt A lontra não nada.
# ::tok A lontra não nada .
# ::alignments 1-2|0.1 2-3|0.0 3-4|0
(n / nadar-01 :polarity -
   :ARG0 (l / lontra))

# ::id s2
# ::snt José vê "Zoé", e ri; pronto.
# ::tok José vê " Zoé " , e ri ; pronto .
# ::alignments 0-1|0.0+0.0.0+0.0.0.0 1-2|0
(v / ver-01
   :ARG0 (p / person :name (n / name :op1 "José")))

"""
XML = """<?xml version="1.0"?>
<amrset>
<sntamr><sentence id="s1">A lontra não nada.</sentence>
<amr>(n / nadar-01 :polarity -
   :ARG0 (l / lontra))</amr></sntamr>
<sntamr><sentence id="s2">José &amp; Zoé.</sentence>
<amr>(p / person :name (n / name :op1 "José"))</amr></sntamr>
</amrset>
"""
ROWS = [
    ("p01/d0001", '"Hi," said José.', "何塞说：“嗨。”", 'male.n.02 Name "José" say.v.01 Agent -1'),
    ("p01/d0002", "No otter swims; pity.", "没有水獭游泳。", "NEGATION <1 otter.n.02 swim.v.01 Agent -1"),
]
SBN_BLOCKS = "".join(f"{name}\n{en}\n{sbn}\n\n" for name, en, _, sbn in ROWS)
SBN_LINES = "".join(f"{row[3]}\n" for row in ROWS)
SBN_TABLE = write(read(SBN_BLOCKS), "sbn-tsv")
SBN_MULTI_LINE = """%%% id: p01/d0001
%%% text: "Hi," said José.
male.n.02 Name "José" % José [11-15]
say.v.01  Agent -1    % said [6-10]

%%% id: p01/d0002
%%% text: No otter swims; pity.
           NEGATION <1 % No [0-2]
otter.n.02             % otter [3-8]
swim.v.01  Agent -1    % swims [9-14]

"""
CORPORA = {
    "jamr": AMR,
    **{to: write(read(AMR), to) for to in ("isi", "umr", "jsonl")},
    "xml": XML,
    "sbn": SBN_MULTI_LINE,
    "sbn-lines": SBN_LINES,
    "sbn-blocks": SBN_BLOCKS,
    "sbn-tsv": SBN_TABLE,
}
LEAMR = write(read(AMR), "leamr")
PAIRS = "".join("\t".join(row) + "\n" for row in [("id", "en", "zh", "sbn_en"), *ROWS])
PARALLEL = "".join("\t".join(row[1:3]) + "\n" for row in [("id", "en", "zh"), *ROWS])
TATOEBA = "".join(f"{en}\t{zh}\tCC-BY 2.0 (France) Attribution: #1, #2\n" for _, en, zh, _ in ROWS)
BARS = "".join(f"{en} ||| {zh}\n" for _, en, zh, _ in ROWS)
DICTIONARY = "english\tchinese\tcount\nJosé\t何塞\t3\nLee, Ann\t李安\t1\n"
PHARAOH = "0-2 4-1 5-0\n0-0 1-1 2-2\n"
A3 = """# Sentence pair (1) source length 2 target length 2 alignment score : 0.1
said José
NULL ({ }) 何塞 ({ 2 }) 说 ({ 1 })
# Sentence pair (2) source length 2 target length 2 alignment score : 0.1
otter swims
NULL ({ }) 水獭 ({ 1 }) 游泳 ({ 2 })
"""
SENTENCES = "".join(f"{row[1]}\n" for row in ROWS)
