"""Builds the Cython core. The engine is compiled once per instruction set, and one is chosen at import."""

import os
import platform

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
OTHERS = ["assignments", "chunk", "cohesion", "cpu", "divergence", "keys", "reader", "results", "rows", "transitions"]


def extension(name, flags=()):
    return Extension(
        f"gensim_stlda._core.{name}",
        [f"gensim_stlda/_core/{name}.pyx"],
        extra_compile_args=[*OPTIMISE, *flags, *SANITIZERS],
        extra_link_args=SANITIZERS,
    )


setup(
    ext_modules=cythonize(
        [extension(name, flags) for name, flags in ENGINES.items()] + [extension(name) for name in OTHERS],
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={"language_level": 3, "cdivision": True, "wraparound": False}
        | dict.fromkeys(["boundscheck", "initializedcheck"], CHECKED),
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
