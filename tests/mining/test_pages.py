"""The report and `render`, in a real browser."""

import shutil

import pytest
import srsly
from helpers import MECHANISM, make_row

import spacy_ddi

MARKUP = "😀 </script><img src=x onerror=document.title='ran'> "


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page = browser.new_page(offline=True)
    errors = []
    page.on("pageerror", errors.append)
    yield page
    page.close()
    assert not errors


@pytest.fixture
def report(run, page, tmp_path):
    rows = [make_row(lead=MARKUP, label="advice"), make_row("warfarin", "<b>x</b>", score=0.6)]
    rows += [make_row(f"left{n % 150}", f"right{n % 199}", doc_id=str(n)) for n in range(20_000)]
    srsly.write_jsonl(tmp_path / "rows.jsonl", rows)
    assert run("report", tmp_path / "rows.jsonl", "-o", tmp_path / "report.html")[0] == 0
    page.goto((tmp_path / "report.html").as_uri())
    return page


def test_search_and_filters(report):
    assert report.inner_text("#count") == "20,002 pairs"
    report.click("#more-pairs")
    assert report.locator("#pairs tr").count() == 200
    report.fill("#search", "Marevan")
    assert report.locator("#pairs button").all_inner_texts() == [
        "Warfarin + Aspirin",
        "Warfarin + <b>x</b>",
    ]
    assert report.inner_text("#partners-title") == "Warfarin: 2 partners"
    report.fill("#score", "0.7")
    assert report.inner_text("#count") == "1 pair"
    report.uncheck("[value=advice]")
    assert report.inner_text("#count") == "0 pairs"


def test_evidence_by_keyboard_and_as_text(report):
    report.focus("#search")
    report.keyboard.type("coumadin")
    for key in ["Tab"] * 4 + ["Enter"]:
        report.keyboard.press(key)
    assert report.evaluate("document.activeElement.id") == "evidence-title"
    assert report.inner_text("#sentences p") == f"{MARKUP}Coumadin interacts with aspirin."
    assert report.locator("mark").all_inner_texts() == ["Coumadin", "aspirin"]
    assert (
        report.get_attribute("#sentences a", "href") == "https://pubmed.ncbi.nlm.nih.gov/12345678/"
    )
    assert report.locator("img").count() == 0
    report.locator("#graph [role=button]").nth(1).press("Enter")
    assert report.inner_text("#evidence-title") == "Warfarin + <b>x</b>: 1 statement"


def test_render(nlp, page):
    html = spacy_ddi.render(nlp(f"{MECHANISM} Then {MARKUP}"))
    page.set_content(html._repr_html_())
    assert page.locator("mark").all_inner_texts()[:2] == ["Ketoconazole drug", "midazolam drug"]
    assert "mechanism" in page.text_content("svg")
    assert page.locator("img").count() == 0
