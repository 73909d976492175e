import json
import shutil
import string
import subprocess
import sys

import pytest
from helpers import ROOT, tiny_corpus_xml

import spacy_ddi
from spacy_ddi.cli.main import main


@pytest.fixture(scope="session")
def nlp():
    return spacy_ddi.load()


@pytest.fixture
def run(capfd):
    """Runs the command, and gives its exit code, the rows that it printed and its messages."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        rows = [json.loads(line) for line in out.split("\n") if line.startswith("{")]
        return code, rows, err

    return run


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    """A folder laid out like DDI-2013, with sentences of our own."""
    folder = tmp_path_factory.mktemp("corpus")
    for part, count in (("Train", 14), ("Test/Test for DDI Extraction task", 3)):
        (folder / part).mkdir(parents=True)
        for number in range(count):
            name = f"{part[:4]}-{'MedLine' if number % 2 else 'DrugBank'}.d{number}"
            (folder / part / f"{name}.xml").write_text(tiny_corpus_xml(name))
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of an untrained BERT that spells words letter by letter."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("bert")
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    transformers.BertTokenizer(vocab={p: i for i, p in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=3, **sizes)
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The working tree as an sdist, the wheel made from that, and a git repository."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a clone")
    folder = tmp_path_factory.mktemp("built")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        subprocess.run([*git, *command], cwd=folder, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", folder], check=True)
    return {
        "wheel": next(folder.glob("dist/*.whl")),
        "sdist": next(folder.glob("dist/*.tar.gz")),
        "git": f"git+{folder.as_uri()}",
    }
