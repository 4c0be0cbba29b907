"""The experiments' outcome as tables to read, for the Results page and the manual."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from sentrep_core.messages import msg
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL, PAPERS_MODEL
from sentrep_research.papers import gate, paper_a, paper_b, people, shipped, similarity, todays_news
from sentrep_research.papers.cells import Claim, Experiment
from sentrep_research.papers.registry import PAPERS, SHIPPED
from sentrep_research.papers.verdicts import LEAST_GAP

THE_PAPERS = msg(
    "Wang, Zhang and Zong describe the mixed character-word model, and Liu, Wang and Yin 3D-ConvLM."
)
HOW_TO_READ = msg(
    "A cell is our mean ± its SD, then the number of seeds in brackets and the published figure "
    "in square brackets. Learning rates are chosen on up to 2,000 validation rows, in short runs. "
    "A verdict counts a difference when both sides have several seeds, and it is above "
    "{least_gap} and above their two SDs together. That does not cover the luck of the test set.",
    least_gap=LEAST_GAP,
)


def _cell(line: "pd.Series[float]") -> str:
    parts = []
    if line["seeds"]:
        spread = f" ± {line['sd']:.3f}" if line["seeds"] > 1 else ""
        parts.append(f"{line['mean']:.3f}{spread} ({line['seeds']})")
    if pd.notna(line["published"]):
        parts.append(f"[{line['published']:g}]")
    return " ".join(parts)


def _wide(summary: pd.DataFrame, cells: Iterable[str]) -> pd.DataFrame:
    table = summary.assign(cell=list(cells)).pivot(index="row", columns="column", values="cell")
    table = table.reindex(index=summary["row"].unique(), columns=summary["column"].unique())
    return table.fillna("").rename_axis(index="model", columns=None).reset_index()


def readable(summary: pd.DataFrame) -> list[pd.DataFrame]:
    """A paper's table as it is printed there. Rows that share no column make separate tables."""
    if "published" not in summary:
        counts = [column for column in ("n", "partial_n") if column in summary]
        return [summary.round(3).astype(dict.fromkeys(counts, "Int64"))]
    is_listed = summary["row"].str.startswith("G1")
    listed = summary.assign(row=summary["column"], column="G1: baselines")[is_listed]
    tables = [
        _wide(part, (_cell(line) for _, line in part.iterrows()))
        for part in (listed, summary[~is_listed])
        if len(part)
    ]
    if "parameters" in summary:
        sizes = _wide(summary, (f"{count / 1e6:.2f} M" for count in summary["parameters"]))
        tables.append(sizes.rename(columns={"model": "parameters"}))
    return tables


def verdicts(claims: list[Claim]) -> pd.DataFrame:
    return pd.DataFrame(claims, columns=list(Claim._fields))


def _markdown_table(table: pd.DataFrame) -> str:
    body = table.astype(object).fillna("").to_numpy().tolist()
    headings = [str(column).replace("_", " ") for column in table.columns]
    rule = ["---" for _column in table.columns]
    rows: list[list[str]] = [headings, rule, *body]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def section(experiment: Experiment, cells: pd.DataFrame) -> str:
    tables = readable(experiment.summarise(cells))
    if claims := experiment.claims(cells):
        tables.append(verdicts(claims))
    parts = [
        f"### {experiment.title}",
        f"`sentrep reproduce {experiment.name}`. {experiment.method}".strip(),
    ]
    return "\n\n".join([*parts, *map(_markdown_table, tables)])


def summary() -> str:
    pairs = similarity.SIMILARITY.stored().set_index(["data", "score", "model"])
    topics = shipped.ACROSS_SCRIPTS.stored().set_index("model")["Simplified"]
    topics = topics.round(3)  # As its table does, or a tie would round the other way here.
    week = todays_news.LAST_WEEK.stored().set_index("model")["accuracy"]
    ratings = people.RATINGS.stored().set_index(["items", "measure"])["spearman"]["own"]
    ratios = gate.GATE.stored().query("words == 'all'").set_index("model")["ratio_spearman"]
    sts = pairs["spearman"]["stsb-zh"]
    everyday = similarity.EVERYDAY.stored().set_index(["score", "model"])["spearman"]
    lines = [
        f"Word transparency agrees with people at Spearman {ratings['transparency']:.2f}. Wang et "
        f"al.'s contribution ratio does not ({ratios[PAPERS_MODEL]:.2f}), unless ratings guide the "
        f"gate ({ratios[MIXED_MODEL]:.2f}).",
        f"On model-labelled everyday sentences, the predicted rating scores Spearman "
        f"{everyday['predicted_rating', MIXED_MODEL]:.2f}, MiniLM "
        f"{everyday['cosine', similarity.MINILM]:.2f} and mpnet "
        f"{everyday['cosine', similarity.MPNET]:.2f}.",
        f"On Chinese STS-B, the predicted rating scores {sts['predicted_rating', MIXED_MODEL]:.2f} "
        f"after training on its training split. The far larger MiniLM scores "
        f"{sts['cosine', similarity.MINILM]:.2f}.",
        f"{GLYPH_MODEL} gets {topics[GLYPH_MODEL]:.1%} of THUCNews's test headlines right, and a "
        f"linear SVM {topics['TF-IDF, linear SVM']:.1%}. On a week of Taiwanese headlines it gets "
        f"{week[GLYPH_MODEL]:.1%}, and the better SVM {week[list(todays_news.SVMS)].max():.1%}.",
    ]
    papers = {"Wang et al.": paper_a.EXPERIMENTS, "Liu et al.": paper_b.EXPERIMENTS}
    for authors, tables in papers.items():
        counts = Counter(
            claim.verdict for table in tables for claim in table.claims(table.stored())
        )
        tally = "; ".join(f"{verdict.lower()}, {count}" for verdict, count in counts.most_common())
        lines.append(
            f"The verdicts under the tables of {authors}, mostly on stand-in data: {tally}."
        )
    return "\n".join(f"- {line}" for line in lines)


def _sections(experiments: Iterable[Experiment]) -> str:
    return "\n\n".join(section(experiment, experiment.stored()) for experiment in experiments)


def manual_page() -> str:
    shipped_part = _sections(SHIPPED)
    papers_part = _sections(PAPERS)
    return (
        "# Results\n\n`sentrep reproduce --stored` writes this page from the results that come "
        "with sentrep. All were computed on a CPU. [Speed](speed.md) has its own page.\n\n"
        f"## In short\n\n{summary()}\n\n## The shipped models\n\n{shipped_part}\n\n"
        f"## The papers' experiments\n\n{THE_PAPERS} These tables use the papers' recipes, not the "
        f"shipped models. {HOW_TO_READ}\n\n{papers_part}\n"
    )
