"""The counterparts of the paper's Figures 2 to 6."""

from pathlib import Path
from typing import Any

import numpy as np

from .. import plots
from ..evaluation import labelled_pairs
from ..extras import require
from ..plots.canvas import LITERAL, axes, legend
from .comparison import ABLATIONS, SUBSET_TOPICS, Results
from .tables import scores_frame


def write(results: Results, folder: Path) -> None:
    trace = results.whole.trace(results.example)
    for name, figure in {
        "figure2_training_time": training_time(results),
        "figure3_running_perplexity": running_perplexity(results),
        "figure4_roc": roc_curves(results),
        "figure5_linked_pairs": linked_pairs(results, trace),
        "figure6_top_words": top_words(results, trace),
    }.items():
        figure.savefig(folder / f"{name}.png", dpi=130)


def _panels(count: int, width: float, height: float) -> tuple[Any, list]:
    """A figure that needs no display, and its axes from left to right."""
    figure = require("matplotlib.figure", "Plotting").Figure((count * width, height), layout="constrained")
    return figure, [axes(ax, width, height) for ax in figure.subplots(1, count, squeeze=False)[0]]


def training_time(results: Results) -> Any:
    figure, (ax,) = _panels(1, 7, 4.5)
    scores, topics = scores_frame(results.whole), results.plan.topics[-1]
    scores = scores[(scores.topics == topics) & (scores.measure != "auc") & ~scores.model.isin(ABLATIONS)]
    lines = {}
    for name, runs in scores.groupby("model", sort=False):
        means = runs.pivot_table("value", "passes", "measure")
        (lines[name],) = ax.plot(means.seconds, means.perplexity, marker="o")
    legend(ax, lines.values(), lines)
    passes = ", ".join(map(str, means.index))
    ax.set(xlabel="seconds of training", ylabel="perplexity", title=f"{topics} topics, after {passes} passes")
    return figure


def running_perplexity(results: Results) -> Any:
    figure, (ax,) = _panels(1, 7, 4.5)
    topics = results.plan.topics[-1]
    curves = results.whole.curves[topics]
    plots.perplexity(curves, ax)
    # The first few documents swing so widely that they would flatten the rest.
    settled = np.array([result.curve[len(result.curve) // 20 :] for result in curves.values()])
    ax.set(title=f"{topics} topics", yscale="linear", ylim=(0.95 * np.nanmin(settled), 1.3 * np.nanmax(settled)))
    return figure


def roc_curves(results: Results) -> Any:
    sizes = results.plan.topics
    panels = {f"{topics} topics": results.whole.rocs[topics] for topics in (sizes[0], sizes[-1])}
    if results.subset is not None:
        panels[f"The subset, {SUBSET_TOPICS} topics"] = results.subset.rocs[SUBSET_TOPICS]
    figure, row = _panels(len(panels), 5.5, 5.5)
    for ax, (title, curves) in zip(row, panels.items(), strict=True):
        plots.roc(curves, ax).set_title(title)
    return figure


def linked_pairs(results: Results, trace: Any) -> Any:
    """The mixtures of pairs that share a label and have a high λ, each about another topic."""
    stream = results.whole.labelled
    earlier, later, shared = labelled_pairs(stream.labels, stream.authors)
    chosen: dict[int, tuple[int, int]] = {}
    for pair in sorted(np.flatnonzero(shared), key=lambda pair: -trace.topic_dependency[later[pair]]):
        chosen.setdefault(trace.topics[later[pair]].argmax(), (earlier[pair], later[pair]))
    figure, row = _panels(min(len(chosen), 3), 4.5, 3.5)
    for ax, (first, second) in zip(row, chosen.values(), strict=False):
        # The trace's own mixtures are pulled together by λ, so they would prove nothing.
        mixtures = _mixtures(results, [first, second])
        topics = np.arange(mixtures.shape[1])
        bars = [ax.bar(topics + shift, mixture, 0.4) for shift, mixture in zip((-0.2, 0.2), mixtures, strict=True)]
        legend(ax, bars, ["previous", "document"])
        label = next(label for label in stream.labels[second] if label in stream.labels[first])
        ax.set_title(f"{str(label)[:30]}: λ = {trace.topic_dependency[second]:.0f}", **LITERAL)
        ax.set(xlabel="topic", ylabel="share", ylim=(0, 1), xticks=topics[:: 1 + len(topics) // 11])
    return figure


def top_words(results: Results, trace: Any) -> Any:
    """The main topic of each document, in the pair with the lowest λ and in the pair with the highest."""
    stream = results.whole.labelled
    earlier, later, _ = labelled_pairs(stream.labels, stream.authors)
    strengths = trace.topic_dependency[later]
    figure, row = _panels(2, 4.5, 3.5)
    for ax, pair in zip(row, (strengths.argmin(), strengths.argmax()), strict=True):
        topics = _mixtures(results, [earlier[pair], later[pair]]).argmax(axis=1)
        for x, name, topic in zip((0.25, 0.75), ("previous", "document"), topics, strict=True):
            words = "\n".join(word for word, _ in results.example.show_topic(topic))
            ax.text(x, 0.97, f"{name}: topic {topic}", ha="center", va="top", weight="bold")
            ax.text(x, 0.87, words, ha="center", va="top", linespacing=1.6, **LITERAL)
        ax.set_title(f"λ = {strengths[pair]:.1f}")
        ax.set_axis_off()
    return figure


def _mixtures(results: Results, documents: list[int]) -> np.ndarray:
    """Each inferred on its own."""
    gammas = results.example.inference(results.whole.labelled.counts[documents])[0]
    return gammas / gammas.sum(axis=1, keepdims=True)
