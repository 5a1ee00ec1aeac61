"""What setup.py builds for each target, and which engine is imported."""

import importlib.util
import runpy
import sys
import sysconfig
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

import gensim_stlda
from gensim_stlda._core.engine import cpu

ROOT = Path(__file__).parents[1]
ALL_ENGINES = ["baseline", "avx2", "avx512"]


@pytest.fixture
def engines_for(monkeypatch):
    """Runs setup.py with the build tools replaced, and gives each engine's compiler flags."""

    def engines_for(target, system, archflags="", has_zig=True):
        settings = {}
        tools = SimpleNamespace(
            cythonize=lambda extensions, **options: extensions,
            Extension=lambda name, sources, **options: (name.rpartition(".")[2], options["extra_compile_args"]),
            setup=settings.update,
            build_ext=object,
        )
        with monkeypatch.context() as patch:
            for name in "Cython.Build", "setuptools", "setuptools.command.build_ext":
                patch.setitem(sys.modules, name, tools)
            patch.chdir(ROOT)
            patch.setenv("ARCHFLAGS", archflags)
            patch.setattr(sysconfig, "get_platform", lambda: target)
            patch.setattr(sys, "platform", system)
            patch.setattr(importlib.util, "find_spec", lambda name: has_zig)
            runpy.run_path("setup.py")
        return {name: flags for name, flags in settings["ext_modules"] if name in ALL_ENGINES}

    return engines_for


@pytest.mark.parametrize(
    ("target", "system", "archflags", "expected"),
    [
        ("linux-x86_64", "linux", "", ALL_ENGINES),
        ("linux-aarch64", "linux", "", ["baseline"]),
        ("win-amd64", "win32", "", ALL_ENGINES),
        ("macosx-11.0-arm64", "darwin", "", ["baseline"]),
        ("macosx-10.13-universal2", "darwin", "", ALL_ENGINES),
        ("macosx-10.13-x86_64", "darwin", "-arch arm64", ["baseline"]),
        ("macosx-11.0-arm64", "darwin", "-arch arm64 -arch x86_64", ALL_ENGINES),
    ],
)
def test_the_target_chooses_the_engines(engines_for, target, system, archflags, expected):
    assert engines_for(target, system, archflags).keys() == set(expected)


def test_a_universal_build_keeps_x86_flags_from_the_arm_half(engines_for):
    flags = engines_for("macosx-10.13-universal2", "darwin")["avx2"]
    assert [flags[i - 1] for i, flag in enumerate(flags) if flag.startswith("-m")] == ["-Xarch_x86_64"] * 3


def test_windows_without_clang_is_told_what_to_install(engines_for):
    with pytest.raises(SystemExit, match=r"MSVC.*pip install ziglang"):
        engines_for("win-amd64", "win32", has_zig=False)


def test_every_file_of_the_package_is_shipped():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    patterns = ["*.py", *settings["tool"]["setuptools"]["package-data"]["*"]]
    built = ["*.pyc", "*.so", "*.pyd", ".*"]
    files = [path for path in (ROOT / "gensim_stlda").rglob("*") if path.is_file()]
    assert files
    assert [path for path in files if not any(map(path.match, patterns + built))] == []


def import_core_again():
    core = importlib.util.module_from_spec(gensim_stlda._core.__spec__)
    core.__spec__.loader.exec_module(core)
    return core


def test_an_engine_that_the_build_lacks_is_passed_over(monkeypatch):
    monkeypatch.delenv("GENSIM_STLDA_INSTRUCTIONS", raising=False)
    monkeypatch.setattr(cpu, "instruction_sets", lambda: [gensim_stlda._core.INSTRUCTION_SET, "unbuilt"])
    assert import_core_again().kernel is gensim_stlda._core.kernel


def test_source_that_is_not_compiled_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, cpu.__name__, None)
    with pytest.raises(ImportError, match="has not been compiled"):
        import_core_again()


@pytest.mark.skipif(not sysconfig.get_platform().startswith("linux-x86_64"), reason="it reads Linux's list of flags")
def test_the_processor_is_read_as_the_system_reads_it():
    flags = set(Path("/proc/cpuinfo").read_text(encoding="utf-8").split())
    needs = {"baseline": set(), "avx2": {"avx2", "fma"}, "avx512": {"avx2", "fma", "avx512f"}}
    assert cpu.instruction_sets() == [name for name in ALL_ENGINES if needs[name] <= flags]
