"""Where sentences start in pharmacology text, by character offset."""

import re
from collections.abc import Iterator

from spacy.lang.en.stop_words import STOP_WORDS

# Words that, capitalised, open a sentence even with no full stop before them. Labels often come
# with their headings and table cells run into the text.
_OPENERS = """
    A Administer Administration After Also Although An As At Avoid Based Because Before Both Caution
    Co-administration Coadministration Concomitant Concurrent Consider Discontinue Do During For
    Following However If In It Its Monitor No Patients Reduce Refer See Separate Since Some Such The
    There Therefore These They This Thus Use We When While
""".split()
_OPENER = rf"(?:{'|'.join(_OPENERS)})\b(?![-.])"
_TABLE_CUE = r"Clinical (?:Impact|Effect)|Intervention|Examples?|Prevention or Management"
_BULLET = r"[•▪●■◦]"

_STOP = re.compile(r"""[.!?]["'”’)\]]*(?:\s+|(?<=[a-z]{3}\.)(?=[A-Z][a-z]))(?=\S)""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\[/-])(?:(?:[a-z]\.)+[a-z]|[a-z]|st|vs|dr|mr|mrs|ms|prof|figs?|al|etc|approx|ca|cf|eg"
    r"|ie|inc|ltd|co|corp|no|nos|ref|refs|resp|sp|spp|viz|incl|wt|vol|conc)\Z",
    re.IGNORECASE,
)
_UNIT_OR_ROUTE = re.compile(
    r"\b(?:[mµuk]?g|m?l|kg|hrs?|min|sec|iv|ip|sc|im|po|bid|tid|qid|max|\d+)\Z", re.IGNORECASE
)
_NEVER_ENDS = re.compile(r"\b(?:e\.g|i\.e|vs|st|dr)\Z", re.IGNORECASE)
_NAMED_BY_LETTER = re.compile(r"[a-z] [A-Z]\Z")  # "vitamin K", "amphotericin B"
_STARTS_SENTENCE = re.compile(_OPENER)
_CAPITALISED = re.compile(r"[A-Z][a-z]")
_RUN_IN = re.compile(
    rf"{_BULLET}"
    rf"|(?<=[\w)\]] )(?:(?!A |No\b){_OPENER}(?= [a-z])|(?:{_TABLE_CUE})\b(?= ?:| [A-Z•]))"
    r"|(?<=[\w)\]] )(?<!Table )(?<!ection )(?:[5-8]|12)\.\d\d? (?!Unit)(?=[A-Z][a-z]{3})"
)
# A heading that ends where the sentence begins: "7.4 Statins Niacin can", "Digoxin Digoxin is".
_SMALL_WORD = r"(?:of|on|the|and|or|with|in|to|for|by|that|a|an)\b"
_HEADING = re.compile(
    rf"(?<![\w.])\d\d?\.\d\d? (?:[A-Z][\w/-]*,? (?:{_SMALL_WORD} ){{0,2}}){{0,14}}?[A-Z][\w/-]* "
    rf"(?=(?!Tablets|Capsules|Injection)[A-Z][A-Za-z-]+,? (?!{_SMALL_WORD})[a-z])"
    r"|\b([A-Z][a-z]{3,30}) (?=\1\b)"
)
_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]*(?:\r\n|[\n\r\v\f\x85\u2028\u2029]|\Z)")
_ITEM = re.compile(r"(?:[-*–] +[A-Za-z]|\(?(?:\d\d?|[a-z])[.)] +[A-Z]|\d\d?\.\d\d? +[A-Z][a-z])")
_WIDEST_WRAP = 132  # a longer line was not wrapped
_NARROWEST_WRAP = 30


def _after_stops(text: str) -> Iterator[int]:
    for match in _STOP.finditer(text):
        before, start = text[max(0, match.start() - 12) : match.start()], match.end()
        if text[start] in ",;:)]" or _NEVER_ENDS.search(before):
            continue
        if _NAMED_BY_LETTER.search(before) and _CAPITALISED.match(text, start):
            yield start
        elif _ABBREVIATION.search(before):
            if _STARTS_SENTENCE.match(text, start):
                yield start
        elif text[start].isupper() or not (
            _UNIT_OR_ROUTE.search(before) or match.group()[1:2].strip()
        ):
            yield start


def _line_ends_sentence(line: str, following: str, width: int) -> bool:
    """Tell a heading, list item or paragraph from a line that was wrapped at `width`."""
    if not line or not following or _ITEM.match(following):
        return True
    if following[0].islower() or line[-1] in ",;:-/(" or line.split()[-1] in STOP_WORDS:
        return False
    if width > _WIDEST_WRAP or _STARTS_SENTENCE.match(following):
        return True
    next_word_fitted = len(line) + len(following.split()[0]) < 0.8 * width
    return next_word_fitted and (width >= _NARROWEST_WRAP or following[0].isupper())


def _after_lines(text: str) -> Iterator[int]:
    matches = [match for match in _LINE.finditer(text) if match.group()]
    lines = [match.group().strip() for match in matches]
    for number in range(1, len(lines)):
        width = max(map(len, lines[max(0, number - 2) : number + 1]))
        if _line_ends_sentence(lines[number - 1], lines[number], width):
            yield matches[number].start()


def sentence_starts(text: str) -> list[int]:
    """In order. A start may fall on white space."""
    run_in = (match.start() for match in _RUN_IN.finditer(text))
    after_headings = (match.end() for match in _HEADING.finditer(text))
    return sorted({0, *_after_stops(text), *_after_lines(text), *run_in, *after_headings})
