"""The part-of-speech tags and dependency labels that have embeddings. Any other gets number 0."""

_TAGS = """
    CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB
    VBD VBG VBN VBP VBZ WDT WP WP$ WRB , . : -LRB- -RRB- HYPH AFX `` ''
"""
_DEPS = """
    ROOT acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj csubj
    csubjpass dative dep det dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass nummod oprd
    parataxis pcomp pobj poss preconj predet prep prt punct quantmod relcl xcomp
"""
# Universal Dependencies labels and the nearest of spaCy's English ones.
_UNIVERSAL = {
    "root": "ROOT",
    "obj": "dobj",
    "iobj": "dative",
    "obl": "pobj",
    "cop": "aux",
    "flat": "compound",
    "nsubj:pass": "nsubjpass",
    "csubj:pass": "csubjpass",
    "aux:pass": "auxpass",
    "acl:relcl": "relcl",
    "nmod:poss": "poss",
    "cc:preconj": "preconj",
    "compound:prt": "prt",
}

TAGS = {tag: number for number, tag in enumerate(["", *_TAGS.split()])}
DEPS = {dep: number for number, dep in enumerate(["", *_DEPS.split()])}


def tag_number(tag: str) -> int:
    return TAGS.get(tag, 0)


def dep_number(dep: str) -> int:
    return DEPS.get(_UNIVERSAL.get(dep, dep), 0)
