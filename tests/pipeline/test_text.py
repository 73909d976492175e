"""Tokens, sentences, mentions and identifiers."""

import gzip
import random
import textwrap

import pytest
import spacy
from helpers import TEXT, marked

import spacy_ddi
from spacy_ddi.pipeline.mention_edges import tidy_mention


def test_tokens(nlp):
    text = "i.v. St. John's wort (0.5 mg), warfarin/aspirin, Zocor®-induced"
    expected = "i.v. St. John 's wort ( 0.5 mg ) , warfarin / aspirin , Zocor ® - induced"
    assert [token.text for token in nlp.make_doc(text)] == expected.split()


@pytest.mark.parametrize("seed", range(20))
def test_any_text_survives_with_its_offsets(nlp, seed):
    words = [
        *TEXT.split(),
        "\n",
        "\r\n",
        "\u00a0",
        "β",
        "(",
        "..",
        "😀",
        "\u00ad",
        "\0",
        "İ",
        "[SEP]",
    ]
    chance = random.Random(seed)
    text = "".join(
        word + chance.choice(["", " ", " ", " "]) for word in chance.choices(words, k=80)
    )
    doc = nlp(text)
    assert doc.text == text
    for pair in doc._.ddi_pairs:
        assert text[pair["drug2_start"] : pair["drug2_end"]] == pair["drug2"] == pair.drug2.text
        assert pair.sent.start <= pair.drug1.start < pair.drug2.end <= pair.sent.end


@pytest.mark.parametrize(
    "text",
    [
        "Give it i.v. before St. John's wort, e.g. Kira. |Then wait.",
        "It was given i.v. |The level fell.",
        "It antagonises vitamin K. |Warfarin is affected.",
        "H. pylori was found in 5 vs. 7 patients. |mRNA levels rose.",
        "Drug Interactions\n|Erythromycin inhibits the metabolism of carbamazepine.",
        "Serum levels may rise when this drug is given together with\nCoumadin or similar drugs.",
        "It is known to raise the plasma level of the oral anticoagulant\nCoumadin in the elderly.",
        "Avoid:\n|- aspirin\n|- naproxen\n\n|last paragraph",
        "7.4 Effect of Beta Blockers |Nebivolol can slow the heart. |Digoxin |Digoxin is safe.",
        "It was 7.5 Units of Oral Lasix and more.",
        "7 INTERACTIONS |• Inducers: Avoid them |• Statins |Monitor for myopathy",
    ],
)
def test_sentences(nlp, text):
    assert [sent.text_with_ws for sent in nlp(text.replace("|", "")).sents] == text.split("|")


@pytest.mark.parametrize("width", [45, 60, 80])
def test_wrapping_changes_no_relation(nlp, width):
    def scores(text):
        return [(r.label, r.score) for r in nlp(text)._.ddi_relations]

    assert scores(textwrap.fill(TEXT, width)) == scores(TEXT)


def test_mentions_of_each_kind_and_age(nlp):
    doc = nlp(
        "Coumadin, beta-blockers, warfarin/digoxin, upadacitinib and tirzepatide were stopped."
    )
    assert [(span.text, span.label_) for span in doc.spans["drugs"]] == [
        ("Coumadin", "brand"),
        ("beta-blockers", "group"),
        *((name, "drug") for name in ("warfarin", "digoxin", "upadacitinib", "tirzepatide")),
    ]


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (2, 4, "COX-2 inhibitors"),
        (3, 4, None),
        (5, 7, "opioid"),
        (6, 7, None),
        (8, 9, None),
        (9, 10, None),
    ],
)
def test_mention_edges(nlp, start, end, expected):
    span = tidy_mention(nlp.make_doc("COX-2 inhibitors, opioid-like A CminSS"), start, end, "group")
    assert (span and span.text) == expected


def test_an_abbreviation_follows_its_definition(nlp):
    doc = nlp("Patients took tacrolimus (TCL). A drug-drug interaction (DDI) raised TCL levels.")
    assert [(span.text, span._.drug_id) for span in doc.spans["drugs"]] == [
        ("tacrolimus", "DB00864"),
        *[("TCL", "DB00864")] * 2,
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Coumadin]", "DB00682"),
        ("[WARFARIN SODIUM]", "DB00682"),
        ("[war\u00adfarin]", "DB00682"),
        ("[verapamil hydrochloride]", "DB00661"),
        ("[alcohol]", "DB00898"),
        ("[Bactrim]", None),
        ("[NSAIDs]", None),
        ("[lithium acetate tablets]", None),
        ("4-hydroxy [tamoxifen]", None),
        ("[carbamazepine]-10,11-epoxide", None),
        ("[DDI]", None),
    ],
)
def test_identifiers(nlp, text, expected):
    doc = marked(nlp, text)
    assert doc.spans["drugs"][0]._.drug_id == expected


def test_a_class_gets_no_identifier(nlp):
    assert nlp.make_doc("heparin").char_span(0, 7, "group")._.drug_id is None


def test_own_vocabulary_is_saved_with_the_pipeline(tmp_path):
    path = tmp_path / "names.csv.gz"
    path.write_bytes(
        gzip.compress("\ufeffID;Name;Synonyms\r\nX1;Ours;Nizoral | ketoconazole".encode())
    )
    spacy_ddi.load(vocabulary=path).to_disk(tmp_path / "saved")
    path.unlink()
    relation = spacy.load(tmp_path / "saved")(TEXT)._.ddi_relations[0]
    assert (relation.drug1._.drug_id, relation.drug1._.drug_name) == ("X1", "Ours")
    assert relation.drug2._.drug_id is None
