"""The README's examples, from each kind of install, away from the checkout and offline."""

import re
import shutil

import pytest
from helpers import ROOT, Environment


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_the_readme_runs(built, kind, tmp_path):
    environment = Environment(tmp_path, built[kind])
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"^```python\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)
    printed = environment.run("python", "-c", f"{example}import spacy_ddi; print(spacy_ddi)")
    assert printed.startswith("Ketoconazole midazolam mechanism")
    assert str(environment.packages) in printed
    assert (environment.packages / "spacy_ddi" / "py.typed").exists()
    for line in re.findall(r"^spacy-ddi .*", readme, re.MULTILINE):
        environment.run(*line.split())
    assert "lemborexant" in (tmp_path / "report.html").read_text(encoding="utf-8")
