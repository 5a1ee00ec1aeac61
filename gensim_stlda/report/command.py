"""The command `gensim-stlda`."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__, tuning
from .feed import Follower, RecordReader, follow
from .pipeline import analyze
from .result import TABLES

PROGRAM = "gensim-stlda"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{PROGRAM}: error: {message}. See {self.prog} --help\n")


def parser() -> Parser:
    main = Parser(prog=PROGRAM, description="What a body of texts is about, and what happened in it.")
    main.add_argument("--version", action="version", version=__version__)
    commands = main.add_subparsers(required=True, metavar="{report,follow}")

    about = "Write a page of the topics and events in a file of texts."
    report = commands.add_parser("report", help=about, description=about)
    report.set_defaults(run=_report)
    add = report.add_argument
    add("file", help="CSV, TSV, JSON, JSON Lines, Parquet, Excel, a text on each line, or a folder of text files")
    add("-o", "--output", default="report.html", metavar="PAGE", help="the page to write (default: %(default)s)")
    add("--title", help="the page's title (default: the file's name)")
    add("--tables", metavar="FOLDER", help="also write the topics, documents and events there, as CSV")
    add("--model", metavar="PATH", help="also save the model")
    add("--topics", type=_topics, default="auto", metavar="N", help="how many topics (default: chosen from the texts)")
    add("--covariate", action="append", metavar="COLUMN", help="compare the topics by this column. It may be repeated")
    add("--encoding", default="utf-8", help="that of the file (default: %(default)s)")
    add("-q", "--quiet", action="store_true", help="print only errors")
    _add_shared(report, "column")

    about = "Read JSON Lines from standard input, and write each document's topics, story, novelty and alerts."
    feed = commands.add_parser("follow", help=about, description=about)
    feed.set_defaults(run=_follow)
    add = feed.add_argument
    add("checkpoint", nargs="?", help="a file to save to as it goes, and to resume from if it exists")
    add(
        "--every",
        type=float,
        default=tuning.CHECKPOINT_SECONDS,
        metavar="SECONDS",
        help="between checkpoints (default: %(default)g)",
    )
    add("--model", metavar="PATH", help="start from this model, which report saved. The file is not changed")
    add("--topics", type=int, metavar="N", help=f"how many topics a new model has (default: {tuning.FOLLOW_TOPICS})")
    _add_shared(feed, "field")
    return main


def _add_shared(command: argparse.ArgumentParser, noun: str) -> None:
    add, name = command.add_argument, noun.upper()
    add(
        "--text",
        action="append",
        metavar=name,
        help=f"the {noun} of texts, if it is not obvious. Repeat it to join some",
    )
    for role, meaning in ("time", "times"), ("key", "authors or sources"):
        add(f"--{role}", metavar=name, help=f"the {noun} of {meaning}, if it is not obvious")
        add(f"--no-{role}", dest=role, action="store_false", default=None, help=f"use no {meaning}")
    add("--time-format", metavar="FORMAT", help="such as %%d/%%m/%%Y, or s or ms for Unix time")
    add("--seed", type=int, default=0, help="for the random draws (default: %(default)s)")


def _topics(text: str) -> int | str:
    if text != "auto" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor auto")
    return text if text == "auto" else int(text)


def main(arguments: list[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = parser().parse_args(arguments)
    try:
        options.run(options)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # As after `| head`. Python would complain when it flushes the output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, TypeError, OSError, LookupError, ImportError, MemoryError) as error:
        _warn(f"error: {str(error) or type(error).__name__}")
        return 1
    return 0


def _warn(message: str) -> None:
    print(f"{PROGRAM}: {' '.join(message.splitlines())}", file=sys.stderr, flush=True)


def _report(options: Any) -> None:
    files = [path for path in (options.output, options.model) if path is not None]
    tables = [Path(options.tables, f"{name}.csv") for name in TABLES] if options.tables else []
    for path in files:
        _check_folder(path)
    if len({os.path.realpath(path) for path in (options.file, *files, *tables)}) <= len(files) + len(tables):
        raise ValueError("one of the files to write is also the input, or another of them. Give each its own name")
    result = analyze(
        options.file,
        options.text[0] if options.text and len(options.text) == 1 else options.text,
        options.time,
        options.key,
        options.topics,
        covariates=options.covariate,
        time_format=options.time_format,
        encoding=options.encoding,
        progress=not options.quiet,
        random_state=options.seed,
        workers=None,
    )
    result.save_html(options.output, options.title)
    if options.tables:
        result.save_tables(options.tables)
    if options.model:
        result.model.save(options.model)
    if not options.quiet:
        encoding = sys.stdout.encoding or "utf-8"  # A console may lack some of the words' letters.
        print(f"{result}\nThe report is in {options.output}".encode(encoding, "replace").decode(encoding))


def _follow(options: Any) -> None:
    checkpoint = options.checkpoint
    if checkpoint is not None:
        if "://" in checkpoint:
            raise ValueError("the checkpoint must be a local file")
        _check_folder(checkpoint)
    if checkpoint is not None and os.path.exists(checkpoint):
        follower = Follower.load(checkpoint)
        _warn(f"resuming from {checkpoint} at document {follower.documents:,}")
    elif options.model is not None:
        follower = Follower.load(options.model)
    else:
        follower = Follower.new(tuning.FOLLOW_TOPICS if options.topics is None else options.topics, options.seed)
    if options.topics not in (None, follower.num_topics):
        raise ValueError(f"--topics is {options.topics}, but the saved model has {follower.num_topics}")
    reader = RecordReader(options.text, options.time, options.key, options.time_format)
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        follow(follower, reader, checkpoint, options.every, _warn)
    finally:
        signal.signal(signal.SIGTERM, before)


def _check_folder(path: str) -> None:
    """Say so before the work, and not after it."""
    if os.path.isdir(path):
        raise ValueError(f"{path} is a folder. Name a file to write")
    if "://" not in path and not Path(path).expanduser().parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {Path(path).parent}")
