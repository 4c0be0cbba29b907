"""A stored result belongs to the code and the inputs that made it.

A cell's digest covers its settings. Here each recipe also runs small, and must give what it gave
when the results were stored. If a change is meant, rerun the experiments that it touches with
`sentrep reproduce NAME --out sentrep_research/papers/results`, and put the new
figures in recipes.json.
"""

import hashlib
import json

import numpy as np
import pytest

from sentrep_core.config import TrainConfig
from sentrep_core.data.catalogue import public_sets
from sentrep_core.data.datasets import all_texts, load_examples
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.weights import trained_network
from sentrep_core.text.segment import cut
from sentrep_research.papers import paper_b_cells, peers
from sentrep_research.papers.cells import Options
from sentrep_research.papers.registry import PAPERS
from sentrep_research.papers.trials import trained
from tests.conftest import ROOT, needs_gensim

STORED = json.loads((ROOT / "tests" / "recipes.json").read_bytes())
SAMPLES = {
    "paraphrase": "paraphrases",
    "rated": "rated",
    "classify": "topics",
    "pair-classify": "labelled-pairs",
}


def recipes():
    """Each model that a table trains, once for each task."""
    configs = {}
    for experiment in PAPERS:
        for cell in experiment.cells(Options(1, 1)):
            if (
                isinstance(cell.basis, TrainConfig)
                and cell.key["row"] not in paper_b_cells.LIBRARIES
            ):
                is_by_corpus = experiment.name in ("b-table2", "b-table4")
                name = cell.key["row"] + f" / {cell.key['column']}" * (not is_by_corpus)
                configs.setdefault(name, cell.basis)
    return configs


def small(config, vectors):
    data = f"sample-{SAMPLES[public_sets()[config.data].task]}"
    changes = {"data": data, "also_validate": "", "max_rows": 32, "epochs": 2, "device": "cpu"}
    changes |= {"vectors": vectors} if getattr(config, "vectors", "") else {}
    return config.model_copy(update=changes | {"score_test": False})


def small_run(config, vectors):
    with trained(small(config, vectors)) as run:
        return run.history()["loss"].round(4).tolist()[-3:]


def small_peers(vectors):
    splits = load_examples(TrainConfig(model="", data="sample-topics")).splits
    pairs = load_examples(TrainConfig(model="", data="sample-rated")).splits
    paragraphs = [list(map(cut, row)) for row in pairs["train"].iloc[:, :2].to_numpy()]
    averaged = peers.averaging(vectors.vocabulary.rows, peers.less_the_mean_text(vectors), cut)
    return [
        peers.linear_svm(splits, 0)["accuracy"],
        peers.probe(averaged, splits, 0),
        float(peers.overlap_cosines(all_texts(pairs["train"]), pairs["valid"]).mean()),
        paper_b_cells.bag_of_words(pairs, None, 0, False)["pearson"],
        *(
            float(peers.pair_cosines(encode, pairs["valid"]).mean())
            for encode in (averaged, peers.fast_sent(paragraphs, vectors, 0, 0.05))
        ),
    ]


def inputs():
    files = sorted(file.sha256 for source in public_sets().values() for file in source.files)
    return {
        "starting vectors": find_run("mixed-zh").status().files["pretrained.safetensors"][1],
        "data sets": hashlib.sha256("".join(files).encode()).hexdigest(),
    }


@pytest.mark.parametrize(("name", "config"), recipes().items(), ids=recipes())
def test_a_recipe_trains_as_it_did(name, config, tiny_folder, monkeypatch):
    # Whitening's axes differ between processors, so it is left to the next test.
    monkeypatch.setattr(GlyphEncoder, "fit_whitening", lambda encoder: None)
    assert small_run(config, tiny_folder) == pytest.approx(STORED["losses"][name], rel=2e-3)


@pytest.mark.parametrize("name", [paper_b_cells.FULL, "3D-ConvLM, glyph-pairs-english / SICK-E"])
def test_a_recipe_whitens_as_it_did(name, tiny_folder):
    """Whichever axes are found, the pixels come out centred, uncorrelated and evened out."""
    with trained(small(recipes()[name], tiny_folder)) as run:
        encoder = trained_network(run, "cpu").glyph
    images = encoder.assets.tensors["bitmaps"].flatten(1)
    variances = np.linalg.eigvalsh(np.cov(images.numpy().T / 255))[-400:]
    evened = variances / (variances + 0.3 * variances.mean())
    whitened = encoder.pixels(images).numpy()
    np.testing.assert_allclose(whitened.mean(axis=0), 0, atol=1e-4)
    np.testing.assert_allclose(np.cov(whitened.T), np.diag(evened), atol=1e-3)


def test_the_peers_and_the_inputs_are_as_they_were(tiny_vectors):
    needs_gensim()
    assert small_peers(tiny_vectors) == pytest.approx(STORED["peers"], abs=2e-3)
    assert inputs() == STORED["inputs"]
