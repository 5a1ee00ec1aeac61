"""The comparison's tables: every score as CSV, and the means over seeds as Markdown."""

from pathlib import Path
from typing import Any

from ..extras import require
from .comparison import ABLATIONS, RUN_LENGTH, SUBSET_TOPICS, Comparison, Results

FORMATS = {"perplexity": ",.1f", "auc": ".3f"}


def scores_frame(comparison: Comparison) -> Any:
    return require("pandas", "Writing the results").DataFrame(comparison.scores)


def write(results: Results, folder: Path) -> str:
    """Write `scores.csv`, `subset_scores.csv` and `tables.md`, and return the last."""
    plan, whole, subset, _ = results
    scores, most = scores_frame(whole), plan.topics[-1]
    scores.to_csv(folder / "scores.csv", index=False, encoding="utf-8-sig")
    usual, largest = scores[scores.passes == plan.passes], scores[scores.topics == most]
    alone = largest[(largest.passes == plan.passes) & ~largest.model.isin(["LDA_1", "TM-LDA"])]
    sections = [
        f"# Results\n\n{_sizes(whole)} Each cell is the mean ± the standard deviation over seeds ({plan.seeds}).",
        "## Table 2: perplexity",
        _table(usual[~usual.model.isin(ABLATIONS)], "perplexity", "topics"),
        "## Table 3: area under the ROC curve",
        _task(whole),
        _table(usual, "auc", "topics"),
        "## Each dependency alone: perplexity",
        _table(alone, "perplexity", "topics"),
        f"## Figure 2's values: perplexity with {most} topics",
        _table(largest[~largest.model.isin(ABLATIONS)], "perplexity", "passes"),
    ]
    if subset is None:
        (folder / "subset_scores.csv").unlink(missing_ok=True)  # It would pass for this run's.
    else:
        scores = scores_frame(subset)
        scores.to_csv(folder / "subset_scores.csv", index=False, encoding="utf-8-sig")
        sections += [f"## The subset, with DTM and {SUBSET_TOPICS} topics: perplexity", _sizes(subset)]
        sections += [_table(scores, "perplexity", "topics"), "## The subset: area under the ROC curve"]
        sections += [_task(subset), _table(scores, "auc", "topics")]
    text = "\n\n".join(sections) + "\n"
    (folder / "tables.md").write_text(text, encoding="utf-8")
    return text


def _sizes(comparison: Comparison) -> str:
    past, future = comparison.past, comparison.future
    return (
        f"Trained on {len(past):,} documents and scored on the next {len(future):,}, over {len(past.id2word):,} words."
    )


def _task(comparison: Comparison) -> str:
    if comparison.has_labels:
        return "The task is to tell whether a document shares a label with its author's previous one."
    return (
        f"There are too few labels, so the documents were cut into runs of {RUN_LENGTH} and the runs were shuffled. "
        "The task is to tell a document's true predecessor from a splice."
    )


def _table(scores: Any, measure: str, across: str) -> str:
    """Models down, and the values of one setting across."""
    scores, style = scores[scores.measure == measure], FORMATS[measure]
    settings = sorted(set(scores[across]))
    rows = [["Model", *(f"{across}: {setting}" for setting in settings)], ["---", *["---:"] * len(settings)]]
    for model, runs in scores.groupby("model", sort=False):
        groups = [runs.value[runs[across] == setting] for setting in settings]
        spreads = [f" ± {values.std():{style}}" if len(values) > 1 else "" for values in groups]
        rows.append([model, *(f"{v.mean():{style}}{spread}" for v, spread in zip(groups, spreads, strict=True))])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
