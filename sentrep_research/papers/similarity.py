"""The shipped mixed models on pairs of sentences and of words, beside their peers."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import pandas as pd
import rjieba

from sentrep_core.api import similarity
from sentrep_core.config import Reading
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.datasets import PAIR, all_texts, evaluation_rows
from sentrep_core.data.tables import parse_table
from sentrep_core.explain.rating import RATING_TABLE
from sentrep_core.explain.rating_features import VERSION as FEATURES_VERSION
from sentrep_core.families.presets import preset_config
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats, cosines, spearman
from sentrep_core.models.scoring import score_answers
from sentrep_core.paths import MIXED_MODEL, PAPERS_MODEL
from sentrep_core.progress import no_progress
from sentrep_core.runs.folder import fingerprint
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import open_model
from sentrep_research import everyday
from sentrep_research.papers import peers
from sentrep_research.papers.cells import Cell, Options, Result, described

OVERLAP = msg("character TF-IDF")
MINILM = msg("multilingual MiniLM")
MPNET = msg("multilingual mpnet")
_SETS = ("wang-similarity", "stsb-zh")
_OURS = (MIXED_MODEL, PAPERS_MODEL)
_OUR_SCORES = [(model, score) for model in _OURS for score in ("predicted_rating", "cosine")]
_AFFIRMED = {
    "不": "",
    "没": "",
    "未": "",
    "没有": "有",
    "不是": "是",
    "不能": "能",
    "不会": "会",
    "不要": "要",
    "无法": "能",
    "并不": "",
    "从未": "曾",
    "从不": "总",
}


def _pairs(data: str, split: str) -> pd.DataFrame:
    return evaluation_rows(preset_config("mixed", {"data": data, "remove_spaces": True}), split)[0]


@cache
def _encoder(model: str) -> peers.Encode:
    if model in (MINILM, MPNET):
        # These load torch.
        from sentrep_research.recipes import mpnet_vectors, teacher

        name = teacher.TEACHER if model == MINILM else mpnet_vectors.MPNET
        encode = teacher.sentence_encoder(name, no_progress)
        return lambda texts: encode(list(texts))
    return partial(open_model(model).encode, report=lambda note: None)


def _basis(model: str) -> object:
    """A run's stamp is of its weights, and its rating is fitted after those."""
    if model not in _OURS:
        return ""
    run = find_run(model)
    return [run.stamp, fingerprint(run.read(f"{RATING_TABLE}.parquet")), FEATURES_VERSION]


def _scores(pairs: pd.DataFrame, model: str, score: str) -> Floats:
    if score == "cosine":
        return peers.pair_cosines(_encoder(model), pairs)
    return similarity(pairs[list(PAIR)], model=model)[score].to_numpy()


def _on_sentences(data: str, model: str, score: str) -> Result:
    test = everyday.requests("test") if data == "oppo" else _pairs(data, "test")
    if model == OVERLAP:
        overlaps = peers.overlap_cosines(all_texts(_pairs(data, "train")), test)
        return score_answers(test.assign(similarity=overlaps))
    return score_answers(test.assign(similarity=_scores(test, model, score)))


def _sentence_cells(options: Options) -> Iterator[Cell]:
    for data in (*_SETS, "oppo"):
        others = [(OVERLAP, "cosine"), (MINILM, "cosine")] if data in _SETS else []
        for model, score in (*_OUR_SCORES, *others):
            key = {"data": data, "model": model, "score": score}
            yield Cell(key, _basis(model), partial(_on_sentences, data, model, score))


def everyday_figures(pairs: pd.DataFrame, scores: Floats, is_rating: bool) -> Result:
    from sklearn.metrics import roc_auc_score

    pairs = pairs.assign(score=scores)
    contested = pairs[pairs["kind"].isin(["paraphrase", "opposite"])]
    figures = {
        "spearman": spearman(scores, pairs["rating"]),
        "paraphrase_above_opposite": float(
            roc_auc_score(contested["kind"] == "paraphrase", contested["score"])
        ),
    }
    if not is_rating:
        return figures
    errors = (pairs["score"] - pairs["rating"]).abs()
    return figures | {"off_by_two": float((errors >= 2).mean()), "mean_error": float(errors.mean())}


def _on_everyday(model: str, score: str) -> Result:
    test = everyday.held_out("test")
    return everyday_figures(test, _scores(test, model, score), score != "cosine")


def _everyday_cells(options: Options) -> Iterator[Cell]:
    for model, score in (*_OUR_SCORES, (MINILM, "cosine"), (MPNET, "cosine")):
        key = {"model": model, "score": score}
        yield Cell(key, _basis(model), partial(_on_everyday, model, score))


def _columns(name: str, file: str, header: bool) -> list[list[str]]:
    table = parse_table(data_set(name).read(file), file, Reading(separator="tab", header=header))
    return [cells.tolist() for _, cells in table.frame.items()]


def _on_words(model: str) -> Result:
    def against(first: Sequence[str], second: Sequence[str]) -> Floats:
        return cosines(_encoder(model)(first), _encoder(model)(second))

    word, synonym, lookalike = _columns("lookalikes", "DERIVED_triples.tsv", True)
    first, second, ratings = _columns("wordsim", "297.txt", False)
    found = pd.Series(against(first, second))
    figures = {
        "synonym_is_closer": float((against(word, synonym) > against(word, lookalike)).mean()),
        "wordsim_297": spearman(found, list(map(float, ratings))),
        "pairs": int(found.count()),
    }
    if model not in _OURS:
        return figures
    rated = similarity(list(zip(first, second, strict=True)), model=model)["predicted_rating"]
    expressions = everyday.word_pairs("expressions")
    return figures | {
        "rating_on_wordsim_297": spearman(rated, list(map(float, ratings))),
        "expressions": spearman(_scores(expressions, model, "cosine"), expressions["rating"]),
    }


def _word_cells(options: Options) -> Iterator[Cell]:
    for model in (*_OURS, MINILM):
        yield Cell({"model": model}, _basis(model), partial(_on_words, model))


def _with_and_without(sentences: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """不 goes before the first verb, or each common negator is taken out, by jieba's tags alone."""
    changed: dict[str, list[tuple[str, str]]] = {"added": [], "removed": []}
    for sentence in sentences:
        words, tags = map(list, zip(*rjieba.tag(sentence), strict=True))
        edits = [("removed", at, _AFFIRMED[w]) for at, w in enumerate(words) if w in _AFFIRMED]
        edits += [("added", at, f"不{words[at]}") for at, tag in enumerate(tags) if tag == "v"][:1]
        for kind, at, word in edits:
            changed[kind].append((sentence, "".join([*words[:at], word, *words[at + 1 :]])))
    return changed


def _on_negation(data: str, pairs: str) -> Result:
    test = _pairs(data, "test")
    kinds = _with_and_without(list(dict.fromkeys(all_texts(test))))
    named = similarity(kinds.get(pairs) or test.loc[test["rating"] >= 4, list(PAIR)])["differences"]
    return {"count": len(named), "negation_named": float(named.str.contains("negation").mean())}


def _negation_cells(options: Options) -> Iterator[Cell]:
    for data in _SETS:
        for pairs in ("added", "removed", msg("rated 4 or more")):
            key = {"data": data, "pairs": pairs}
            yield Cell(key, _basis(MIXED_MODEL), partial(_on_negation, data, pairs))


SIMILARITY = described("similarity", _sentence_cells)
EVERYDAY = described("everyday", _everyday_cells)
WORDS = described("word-similarity", _word_cells)
NEGATION = described("negation", _negation_cells)
