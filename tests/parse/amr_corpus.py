"""A tiny Portuguese corpus, made from a few frames of sentences."""

from itertools import cycle

NAMES = ["Ana", "Bruno", "Clara Nunes", "Davi", "Elisa", "Fábio Lima", "Gabriela", "Heitor"]
NOUNS = ["gato", "cavalo", "pato", "lobo", "coelho", "menino", "sapo"]
VERBS = ["procurar", "ajudar", "chamar", "visitar", "escutar"]


def person(name):
    strings = " ".join(f':op{number} "{word}"' for number, word in enumerate(name.split(), 1))
    return f"(p / person :name (n / name {strings}))"


def sentences(name, noun, verb, number):
    root, frame, thing, who = verb[:-2], f"v / {verb}-01", f"x / {noun}", person(name)
    return {
        f"{name} {root}ou o {noun}.": f"({frame} :ARG0 {who} :ARG1 ({thing}))",
        f"O {noun} não {root}ou {name}.": f"({frame} :ARG0 ({thing}) :polarity - :ARG1 {who})",
        f"{root.title()}amos {number} {noun}s.": f"({frame} :ARG0 (w / nós) :ARG1 ({thing} :quant {number}))",
        f"O {noun} quer {verb} {name}.": f"(q / querer-01 :ARG0 ({thing}) :ARG1 ({frame} :ARG0 x :ARG1 {who}))",
    }


def as_corpus(graphs):
    return "".join(f"# ::id {n}\n# ::snt {text}\n{graph}\n\n" for n, (text, graph) in enumerate(graphs.items(), 1))


TRAINING = {
    text: graph
    for number, (name, noun, verb) in enumerate(zip(NAMES, cycle(NOUNS), cycle(VERBS)), 2)
    for text, graph in sentences(name, noun, verb, number).items()
}
UNSEEN = sentences("Zuleica Prado", "macaco", "abraçar", 41)
