import doctest
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import parlife


@pytest.fixture(autouse=True)
def beside_the_examples(in_the_repository, monkeypatch, tmp_path):
    """The examples save files, so they run in a folder of their own."""
    shutil.copytree("examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def docstrings():
    members = [parlife, *(getattr(parlife, name) for name in parlife.__all__)]
    members += [getattr(parlife.Simulation, name) for name in vars(parlife.Simulation)]
    return [member.__doc__ for member in members if ">>> " in (member.__doc__ or "")]


def run(text):
    names = {"parlife": parlife, "numpy": np}
    examples = doctest.DocTestParser().get_doctest(text, names, "examples", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("text", docstrings(), ids=lambda text: text[:30])
def test_a_docstring(text):
    run(text)


def test_the_manual():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    run("\n".join(re.findall(r"```pycon\n(.*?)```", manual, re.DOTALL)))
