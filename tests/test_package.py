"""The package as users install and import it."""

import importlib
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
PARTS = ["data", "deep", "evaluate", "shallow", "theory"]


def python(*arguments, cwd=ROOT):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("part", PARTS)
def test_every_public_name_loads_and_is_documented(part):
    module = importlib.import_module(f"da_ref.{part}")
    page = (ROOT / "docs/api" / f"{part}.md").read_text()
    for name in module.__all__:
        assert getattr(module, name).__doc__
        assert re.search(rf"^::: da_ref\.{part}\.([\w.]+\.)?{name}$", page, re.MULTILINE), name


def test_base_package_loads_nothing_heavy():
    stars = "".join(f"from da_ref.{part} import *\n" for part in PARTS if part != "deep")
    heavy = "{'torch', 'matplotlib', 'mkdocs', 'da_ref.docbuild'}"
    result = python("-c", f"import sys\n{stars}print({heavy} & set(sys.modules))")
    assert result.stdout == "set()\n", result.stderr


def test_missing_extra_is_named():
    result = python("-c", "import sys; sys.modules['torch'] = None; import da_ref.deep")
    assert "'deep' extra" in result.stderr


def test_oldest_versions_are_the_declared_ones():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    tested = (ROOT / "tests/oldest-constraints.txt").read_text().splitlines()
    assert [r for r in project["dependencies"] if r.replace(">=", "==") not in tested] == []


def test_every_pin_installs_on_the_oldest_python():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    oldest = project["requires-python"].removeprefix(">=")
    pins = re.findall(r"^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    installed = [d for name, v in pins for d in distributions(name=name) if d.version == v]
    needs = {d.name: SpecifierSet(d.metadata.get("Requires-Python", "")) for d in installed}
    assert len(needs) > 50 and [name for name in needs if oldest not in needs[name]] == []


def test_wheel_holds_the_package_but_not_docbuild(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "da_ref", source / "da_ref")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    built = python("-m", "build", "--wheel", "--outdir", tmp_path, source)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
        wheel.extractall(tmp_path / "installed")
    files = [path for path in source.glob("da_ref/**/*.*") if path.suffix != ".pyc"]
    wanted = {path.relative_to(source).as_posix() for path in files if "docbuild" not in path.parts}
    assert {name for name in names if name.startswith("da_ref/")} == wanted
    assert "da_ref/py.typed" in names and any(name.endswith("LICENSE") for name in names)
    result = python("-c", (ROOT / "snippets/home/first.py").read_text(), cwd=tmp_path / "installed")
    assert result.returncode == 0, result.stderr
