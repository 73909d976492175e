"""Variations of annotated sentences whose labels follow from the original's."""

import random
from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_ddi.pipeline.annotations import (
    MENTIONS,
    Relation,
    get_candidates,
    get_relations,
    set_relations,
)
from spacy_ddi.training.drug_names import names_by_type

# What takes a mention's place: runs of words, each with its mention type or None.
Replacement = list[tuple[list[str], str | None]]


def _rewrite(doc: Doc, replacements: dict[Span, Replacement]) -> tuple[Doc, dict[int, list[Span]]]:
    """A new Doc, and the mentions that each old one became, by the old one's first character."""
    words: list[str] = []
    spaces: list[bool] = []
    placed = []
    done = 0
    for mention in [*doc.spans[MENTIONS], doc[len(doc) :]]:
        words += [token.text for token in doc[done : mention.start]]
        spaces += [bool(token.whitespace_) for token in doc[done : mention.start]]
        if not len(mention):
            break
        for run, label in replacements.get(mention, [([t.text for t in mention], mention.label_)]):
            if label:
                placed.append((mention.start_char, len(words), len(words) + len(run), label))
            if run[0] == ",":
                spaces[-1] = False
            words += run
            spaces += ["-" not in (word, after) for word, after in pairwise([*run, ""])]
        if mention not in replacements:
            spaces[-len(mention) :] = [bool(token.whitespace_) for token in mention]
        spaces[-1] = bool(mention[-1].whitespace_)
        done = mention.end
    result = Doc(doc.vocab, words, spaces, sent_starts=[i == 0 for i in range(len(words))])
    became: dict[int, list[Span]] = {}
    for origin, start, end, label in placed:
        became.setdefault(origin, []).append(Span(result, start, end, label))
    result.spans[MENTIONS] = [span for spans in became.values() for span in spans]
    return result, became


def _overlap(doc: Doc) -> bool:
    return bool(doc.spans[MENTIONS].has_overlap)


def swap_names(nlp: Language, doc: Doc, chance: random.Random, share: float) -> Doc:
    """With the chance `share`, give the drugs other names. Rarely, recase all words."""
    if _overlap(doc) or chance.random() > share:
        return doc
    replacements: dict[Span, Replacement] = {}
    for mention in doc.spans[MENTIONS]:
        if mention.label_ in names_by_type() and chance.random() < 0.7:
            label = chance.choices([mention.label_, "brand", "drug_n"], [84, 8, 8])[0]
            name = chance.choice(names_by_type()[label])
            if label == "brand":
                name = chance.choice([name.upper(), name.title()])
            elif mention.text[0].isupper() and label == "drug":
                name = name.upper() if mention.text.isupper() else name.capitalize()
            replacements[mention] = [([token.text for token in nlp.make_doc(name)], label)]
    swapped = _rewrite(doc, replacements)[0]
    if chance.random() > 0.15:
        return swapped
    recase = chance.choice([str.upper, str.upper, str.lower, str.title])
    words = [recase(token.text) for token in swapped]
    recased = Doc(doc.vocab, words, [bool(token.whitespace_) for token in swapped])
    recased.spans[MENTIONS] = [
        Span(recased, span.start, span.end, span.label_) for span in swapped.spans[MENTIONS]
    ]
    return recased


def _list(first: Replacement, size: int, chance: random.Random, nested: float) -> Replacement:
    """`first` and `size` more members, of which the share `nested` are classes with examples."""
    members = list(first)
    for left in reversed(range(size)):
        last = chance.choice([[","], ["and"], ["or"], [",", "and"], [",", "or"]])
        members.append(([","] if left else last, None))
        if chance.random() < nested:
            members += _with_examples(_member("group", chance), chance.randint(1, 4), chance)
        else:
            members += _member(chance.choice(["drug", "drug", "drug", "group"]), chance)
    return members


def _member(label: str, chance: random.Random) -> Replacement:
    return [([f"name{chance.getrandbits(32)}"], label)]


def _with_examples(group: Replacement, size: int, chance: random.Random) -> Replacement:
    opening = chance.choice([["such", "as"], ["including"], ["(", "e.g.", ","], ["("], ["("]])
    examples = _list(_member("drug", chance), size - 1, chance, nested=0)
    closing: Replacement = [([")"], None)] if opening[0] == "(" else []
    return [*group, (opening, None), *examples, *closing]


def grow_list(doc: Doc, chance: random.Random) -> Doc | None:
    """Turn a mention into a list, or a class with examples, whose members share its relations."""

    def stands_free(span: Span) -> bool:
        after = doc[span.end : span.end + 1]
        alone = sum(other.text.lower() == span.text.lower() for other in mentions) == 1
        return alone and (not len(after) or after.text in (",", ".", ";") or after[0].is_stop)

    mentions = list(doc.spans[MENTIONS])
    choices = [span for span in mentions if stands_free(span)]
    partly_labelled = any(found.chosen is not None for found in get_candidates(doc))
    if _overlap(doc) or partly_labelled or not choices:
        return None
    mention = chance.choice(choices)
    size = chance.choice([1, 2, 2, 3, 4, 6, 10, 25])
    own: Replacement = [([token.text for token in mention], mention.label_)]
    if mention.label_ == "group" and chance.random() < 0.6:
        members = _with_examples(own, size, chance)
    else:
        members = _list(own, size, chance, nested=chance.choice([0, 0.3]))
    grown, became = _rewrite(doc, {mention: members})
    relations = [
        Relation.between(first, second, label=relation.label, score=relation.score)
        for relation in get_relations(doc)
        for first in became[relation["drug1_start"]]
        for second in became[relation["drug2_start"]]
    ]
    set_relations(grown, relations)
    return grown
