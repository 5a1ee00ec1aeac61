"""Builds the Cython core. The engine is compiled once per instruction set, and one is chosen at import."""

import os
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# What the build is for, which need not be the machine that it runs on.
TARGET = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
WINDOWS = TARGET.startswith("win")
if WINDOWS and not find_spec("ziglang"):
    sys.exit(
        "gensim_stlda uses vector extensions that Microsoft's compiler (MSVC) lacks, so on Windows it is built with "
        "the Clang in the ziglang package. Run `pip install ziglang`, or build without --no-build-isolation."
    )

# Bounds checks for every read and write, raw pointers included. .ci/sanitize makes and tests such a build.
CHECKED = os.environ.get("GENSIM_STLDA_CHECKED") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
OPTIMISE = (
    ["-O1"] if CHECKED else ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv", "-funroll-loops"]
)


def x86(*flags):
    """On a Mac, one command may compile for Arm as well, which refuses these flags."""
    return [part for flag in flags for part in ("-Xarch_x86_64", flag)] if sys.platform == "darwin" else flags


ENGINES = {"baseline": ["-DLANES=4"]}
if any(name in TARGET for name in ("x86_64", "amd64", "universal2")):
    ENGINES["avx2"] = ["-DLANES=8", *x86("-mavx2", "-mfma", "-mprfchw")]
    ENGINES["avx512"] = ["-DLANES=16", *x86("-mavx512f", "-mfma", "-mprfchw")]
if CHECKED and (name := os.environ.get("GENSIM_STLDA_INSTRUCTIONS")):
    ENGINES = {name: ENGINES[name]}  # Checked engines are slow to compile.
SOURCES = sorted(Path("gensim_stlda/_core").rglob("*.pyx"))
HEADERS = [header.as_posix() for header in Path("gensim_stlda/_core/include").glob("*.h")]
OTHER_ENGINES = {"baseline", "avx2", "avx512"} - ENGINES.keys()


def extension(source):
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        extra_compile_args=[*OPTIMISE, *ENGINES.get(source.stem, ()), *SANITIZERS],
        extra_link_args=SANITIZERS,
        include_dirs=["gensim_stlda/_core/include"],
        depends=HEADERS,
    )


class BuildWithZig(build_ext):
    """Compiles and links with Zig's Clang, which brings its own Windows headers and libraries."""

    def build_extension(self, extension):
        module = Path(self.get_ext_fullpath(extension.name))
        module.parent.mkdir(parents=True, exist_ok=True)
        # Without a target, Zig would use every instruction that this processor has.
        target = {"win-amd64": "x86_64", "win-arm64": "aarch64"}[TARGET] + "-windows-gnu"
        command = [sys.executable, "-m", "ziglang", "cc", "-target", target, "-shared", "-s", "-DMS_WIN64=", "-DNDEBUG"]
        command += [f"-I{folder}" for folder in extension.include_dirs + self.include_dirs]
        command += [*extension.extra_compile_args, *extension.sources, "-o", str(module)]
        command += [f"-L{folder}" for folder in self.library_dirs]
        self.spawn([*command, f"-lpython{sysconfig.get_config_var('py_version_nodot')}"])


setup(
    cmdclass={"build_ext": BuildWithZig} if WINDOWS else {},
    ext_modules=cythonize(
        [extension(source) for source in SOURCES if source.stem not in OTHER_ENGINES],
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={"language_level": 3, "cdivision": True, "wraparound": False}
        | dict.fromkeys(["boundscheck", "initializedcheck"], CHECKED)
        | {"show_performance_hints": not CHECKED},
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
