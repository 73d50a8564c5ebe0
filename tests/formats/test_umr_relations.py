from semalign_core.formats import umr
from semalign_core.formats.umr_relations import document_relations, read_relations

SENTENCE = """# :: snt2
Words: It swam

# sentence level graph:
(s2s / swim-01 :ARG0 (s2t / thing))

# document level annotation:
(s2s0 / sentence
    :temporal((s1d :after s2s)) # (s1d :before s2s)
    :modal ((root :modal author)
            ( author  :full-affirmative
              s2s ))
    :coref ((s1o :same-entity s2t)))
"""


def test_relations_are_read_in_their_groups_whatever_the_spacing():
    [record] = umr.read(SENTENCE)
    assert document_relations(record) == [
        ("temporal", "s1d", ":after", "s2s"),
        ("modal", "root", ":modal", "author"),
        ("modal", "author", ":full-affirmative", "s2s"),
        ("coreference", "s1o", ":same-entity", "s2t"),
    ]


def test_a_relation_under_an_unknown_heading_joins_no_group():
    relations, strays = read_relations("(s / sentence :modal ((a :b c)) :tmp ((d :e f)) :coref ((g :h i)))")
    assert [relation.source for relation in relations] == ["a", "g"]
    assert strays == [":tmp", "(d :e f)"]
