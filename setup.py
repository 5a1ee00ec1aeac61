"""Builds the Cython core. The engine is compiled once per instruction set, and one is chosen at import."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Bounds checks for every read and write, raw pointers included. docs/development.md shows how to run such a build.
CHECKED = os.environ.get("GENSIM_STLDA_CHECKED") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
OPTIMISE = (
    ["-O1"] if CHECKED else ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv", "-funroll-loops"]
)

ENGINES = {"baseline": ["-DLANES=4"]}
if platform.machine().lower() in ("x86_64", "amd64"):
    ENGINES["avx2"] = ["-DLANES=8", "-mavx2", "-mfma", "-mprfchw"]
    ENGINES["avx512"] = ["-DLANES=16", "-mavx512f", "-mfma", "-mprfchw"]
SOURCES = sorted(Path("gensim_stlda/_core").rglob("*.pyx"))
HEADERS = [header.as_posix() for header in Path("gensim_stlda/_core/include").glob("*.h")]
OTHER_ENGINES = {"avx2", "avx512"} - ENGINES.keys()


def extension(source):
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        extra_compile_args=[*OPTIMISE, *ENGINES.get(source.stem, ()), *SANITIZERS],
        extra_link_args=SANITIZERS,
        include_dirs=["gensim_stlda/_core/include"],
        depends=HEADERS,
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in SOURCES if source.stem not in OTHER_ENGINES],
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={"language_level": 3, "cdivision": True, "wraparound": False}
        | dict.fromkeys(["boundscheck", "initializedcheck"], CHECKED),
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
