"""The code in the README, the manual, the tutorials and the docstrings runs."""

import doctest
import importlib
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gensim_stlda

ROOT = Path(__file__).parents[1]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text("utf-8")
]
TUTORIALS = sorted(ROOT.glob("tutorials/*.py"))
MODULES = [
    module.name
    for module in pkgutil.walk_packages(gensim_stlda.__path__, "gensim_stlda.")
    if "._" not in module.name and ">>>" in Path(importlib.util.find_spec(module.name).origin).read_text("utf-8")
]


def run(script, folder):
    environment = os.environ | {"MPLBACKEND": "Agg"}
    result = subprocess.run([sys.executable, script], cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    script = tmp_path / "page.py"
    script.write_text("\n".join(PYTHON_BLOCK.findall(page.read_text("utf-8"))), "utf-8")
    run(script, tmp_path)


@pytest.mark.parametrize("script", TUTORIALS, ids=lambda script: script.name)
def test_tutorial(script, tmp_path):
    assert run(script, tmp_path).strip()


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed
