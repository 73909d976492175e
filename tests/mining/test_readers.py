"""Each format, told from its content alone."""

import gzip
import io
import json
import random
import zipfile

import pytest
from helpers import pubmed_xml

from spacy_ddi.mining.inputs import find_files, read_files
from spacy_ddi.mining.records import Deletion, Document, Failure, Note, ReadOptions

ARTICLE = ("123", [("title", "A title."), ("abstract", "One two, three.")])
BIOC = {
    "id": "123",
    "passages": [
        {"infons": {"type": "title"}, "text": "A title."},
        {"infons": {"type": "abstract"}, "sentences": [{"text": "One two, three."}]},
        {"infons": {"section_type": "REF"}, "text": "Cited."},
    ],
}
FIELDS = {"PMID": 123, "Title": "A title.", "Abstract": "One two, three."}
SAME_ARTICLE = {
    "pubmed-xml": """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet SYSTEM "absent.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>123</PMID><Article>
<ArticleTitle>A <i>tit</i>le.</ArticleTitle><Abstract><AbstractText><b>One</b> two,&nbsp;three.
</AbstractText></Abstract><AuthorList><Author>Name</Author></AuthorList>
</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>""",
    "medline": "PMID- 123\nTI  - A title.\nAB  - One two,\n      three.\nAU  - Name\n",
    "ris": "Provider: x\n\nTY  - JOUR\nT1  - A title.\nN2  - One two,\nthree.\n"
    "UR  - https://pubmed.ncbi.nlm.nih.gov/123/\nER  -\n",
    "pubmed-text": "1. J Drugs. 2020 Jan;1:2.\n\nA title.\n\n[Article in German]\n\nName A(1).\n\n"
    "Author information:\n(1)Place.\n\nOne two,\nthree.\n\nCopyright © 2020.\n\nDOI: 10.1/x\n"
    "PMID: 123 [Indexed for MEDLINE]\n\nConflict of interest statement: None.\n",
    "pubtator": "123|t|A title.\n123|a|One two, three.\n123\t0\t1\tA\tChemical\n",
    "bioc-xml": '<collection><document><id>123</id><passage><infon key="type">title</infon>'
    '<text>A title.</text></passage><passage><infon key="type">abstract</infon>'
    "<text>One two, three.</text></passage></document></collection>",
    "bioc-json": json.dumps({"source": "x", "documents": [BIOC]}, indent=1),
    "pubtator3": json.dumps({"PubTator3": [BIOC]}),
    "jsonl": f"\n{json.dumps(FIELDS)}\n\n",
    "json": json.dumps([FIELDS], indent=1),
    "csv": 'PMID,Title,Authors,Abstract\n123,A title.,Name,"One two, three."\n',
    "semicolons": "My search\n\nPubMed ID;TITLE;abstract\n;;\n"
    "123.0;A <i>tit</i>le.;<p>One two, three.</p>\n",
    "tsv": "pmid\ttitle\tAbstract Note\n123\tA title.\tOne two, three.\n",
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="misleading.txt", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        records = read_files(find_files([str(path)])[0], ReadOptions(**options))
        return [(r.id, list(r.sections)) if isinstance(r, Document) else r for r in records]

    return read


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize("name", SAME_ARTICLE)
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: gzip.compress(text.encode()),
        lambda text: zipped(inner=zipped(**{"a": text, "box.jpg": "\0", "__MACOSX/a": "\0"})),
    ],
    ids=["clean", "windows", "gzip", "zip"],
)
def test_every_format_gives_the_same_article(read, name, save):
    assert read(save(SAME_ARTICLE[name])) == [ARTICLE]


def test_jats_keeps_blocks_apart_and_leaves_out_references(read):
    xml = """<article><front><article-meta><article-id pub-id-type="pmc">77</article-id>
    <title-group><article-title>T</article-title></title-group><contrib-group>Name</contrib-group>
    </article-meta></front><body><sec><title>Results</title><p>Vitamin D<sub>3</sub> and
    warfarin<xref ref-type="bibr">4</xref><list><list-item>a</list-item><list-item>b</list-item>
    </list></p><table><tr><td>c</td><td>d<break/>e</td></tr></table></sec></body>
    <back><ref-list><ref>Cited</ref></ref-list></back></article>"""
    results = "Results\n\nVitamin D3 and warfarin 4\n\na\n\nb\n\nc\n\nd\n\ne"
    assert read(xml) == [("PMC77", [("title", "T"), ("Results", results)])]


def test_labels_from_dailymed_and_openfda_agree(read):
    spl = """<document xmlns="urn:hl7-org:v3"><setId root="abc"/><component><structuredBody>
    <component><section><code displayName="DRUG INTERACTIONS SECTION"/><title>7</title>
    <component><section><code displayName="SPL UNCLASSIFIED SECTION"/><text><paragraph>Av<content
    >oid</content> it.</paragraph></text></section></component></section></component><component>
    <section><code displayName="REFERENCES SECTION"/><text>Cited</text></section></component>
    </structuredBody></component></document>"""
    label = {"set_id": "abc", "drug_interactions": ["7", "Avoid it."], "references": ["Cited"]}
    envelope = {"meta": {"results": {"total": 1}}, "results": [label | {"a_table": ["<table/>"]}]}
    expected = [("abc", [("drug_interactions", "7\n\nAvoid it.")])]
    assert read(spl) == read(json.dumps(envelope)) == read(json.dumps(label)) == expected


def test_an_external_entity_is_never_read(read, tmp_path):
    (tmp_path / "secret").write_text("hidden words")
    doctype = f'<!DOCTYPE x [<!ENTITY leak SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    failure, article, deletion = read(doctype + pubmed_xml({1: "&leak;", 2: "Fine."}, deleted=[3]))
    assert "entities are not expanded" in failure.cause
    assert article == ("2", [("abstract", "Fine.")])
    assert isinstance(deletion, Deletion)


def test_prose_that_names_columns_is_still_prose(read):
    text = "We screened the title, abstract, and full text.\nNothing else was read.\n"
    assert read(text) == [("misleading.txt", [("", text)])]


def test_options_name_other_columns_and_formats(read):
    table = "key,notes\n7,Some words\n"
    assert read(table, text_columns=("NOTES",), id_column="key") == [
        ("7", [("notes", "Some words")])
    ]
    assert read(table, "a.csv", format="text") == [("a.csv", [("", table)])]
    assert "key, notes" in read(table, "a.csv")[0].cause


def test_a_table_of_titles_says_so(read):
    note, article = read("PMID,Title\n1,Only this\n")
    assert isinstance(note, Note)
    assert article == ("1", [("title", "Only this")])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.4", "not a text file"),
        ("words".encode("utf-16"), "UTF-16"),
        ("café".encode("latin-1"), "not UTF-8"),
        (b"<html><p>x</p></html>", "<html> is not"),
        (b"<PubmedArticleSet><PubmedArticle>", "broken XML"),
        (b'{"results": [{"set_id": ', "broken JSON"),
        (b'{"name": "x"}', "no text, abstract or title"),
        (b'{"text": 5}', "not text"),
        (b'id,text\n1,"never closed', "broken quoting"),
        (gzip.compress(b"words" * 99)[:-9], "damaged archive"),
        (zipped(**{"[Content_Types].xml": ""}), "office document"),
        (zipped(a=zipped(a=zipped(a=zipped(a=zipped(a="x"))))), "nested"),
        (b"word " * 300_000, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(read, content, cause):
    (failure,) = read(content)
    assert "misleading.txt" in failure.place
    assert cause in failure.cause


def test_a_bad_line_does_not_end_its_file(read):
    failure, record = read('{"text": broken}\n{"id": "b", "text": "Fine."}\n')
    assert failure.place.endswith("line 1")
    assert record == ("b", [("", "Fine.")])


@pytest.mark.parametrize("name", [*SAME_ARTICLE, "zip"])
def test_damaged_files_give_records_or_failures_and_never_crash(read, name):
    chance = random.Random(name)
    clean = zipped(a="Some words.") if name == "zip" else SAME_ARTICLE[name].encode()
    for _ in range(150):
        data = bytearray(clean)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 1, 1, 9])] = chance.choices(b'<>"{}[],\n\r|\xff1 ')
        assert all(isinstance(record, tuple | Failure) for record in read(bytes(data)))
