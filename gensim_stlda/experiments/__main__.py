"""Compare LDA, TM-LDA, DTM and the two streaming models on a stream, and write the tables and figures to a folder."""

import argparse
import sys
from pathlib import Path

from ..extras import require
from ..limits import MAX_TOPICS, check_whole
from ..text.tables import read_table
from . import figures, tables
from .comparison import Plan, run
from .stream import make_stream, state_of_the_union


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m gensim_stlda.experiments", description=__doc__)
    add = parser.add_argument
    add(
        "stream",
        nargs="?",
        help='a table such as a CSV or JSON Lines file, oldest first, with "text" and optionally "author" and "labels" '
        "(default: the State of the Union)",
    )
    add("--output", type=Path, default=Path("experiments"), help="the folder to write (default: %(default)s)")
    add("--topics", type=int, nargs="+", default=[20, 40, 60, 80], metavar="K", help="default: 20 40 60 80")
    add("--seeds", type=int, default=3, help="how many times to repeat each run (default: %(default)s)")
    add("--passes", type=int, default=5, help="over the training documents (default: %(default)s)")
    add("--no-dtm", action="store_true", help="skip the subset on which DTM runs, which is most of the time")
    return parser


def main(arguments: list[str] | None = None) -> None:
    options = parser().parse_args(arguments)
    try:
        plan = Plan(
            sorted({check_whole("--topics", size, 2, MAX_TOPICS) for size in options.topics}),
            check_whole("--seeds", options.seeds, 1),
            check_whole("--passes", options.passes, 1),
            not options.no_dtm,
        )
        for library in "pandas", "matplotlib":
            require(library, "Writing the results")
        stream = make_stream(state_of_the_union() if options.stream is None else read_table(options.stream, time=False))
        options.output.mkdir(parents=True, exist_ok=True)
    except (ValueError, OSError, ImportError) as error:
        sys.exit(f"error: {error}")
    results = run(stream, plan, lambda message: print(message, file=sys.stderr))
    text = tables.write(results, options.output)
    figures.write(results, options.output)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))  # Not every console has λ.
    print(f"The tables and figures are in {options.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
