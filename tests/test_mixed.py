import itertools
from unittest.mock import patch

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from sentrep_core.config import MixedConfig
from sentrep_core.models.mixed import MixedEncoder
from sentrep_core.models.network import Network
from sentrep_core.models.word_tables import Changes, build_assets
from sentrep_core.training.objectives import Term, backward, max_margin, ranking
from sentrep_core.training.optimiser import Optimiser
from sentrep_core.words.gate_weights import character_weights, contributions

LAYERS = ["character", "word", "averaged", "gate", "max-pool", "mixed"]
COMPOSITIONS = ["average", "matrix", "dan", "rnn", "lstm"]
TEXTS = [
    "我们搭出租车去机场",
    "谢谢",
    "雨",
    "他每天骑自行车上班他每天骑自行车上班",
    "孩子们在公园里玩耍",
]


def scrambled(vectors, **settings):
    """Every weight is random, so that no term hides behind a zero or an identity."""
    torch.manual_seed(0)
    encoder = MixedEncoder(
        MixedConfig(**settings), build_assets(vectors, dict.fromkeys(vectors.vocabulary.words, 1))
    )
    with torch.no_grad():
        for parameter in encoder.parameters():
            parameter.normal_(std=0.2)
        for table in encoder.tables():
            table[0] = 0
    return encoder.eval()


def literal_word(encoder, word):
    """Equations 1 to 3, one character and one dimension at a time."""

    def vector(changes, unit):
        row = encoder.vocabulary.rows[unit]
        return encoder.initial[row] + changes.delta[changes.slots[row]]

    known, layer = word in encoder.vocabulary.rows, encoder.config.word_layer
    x = vector(encoder.word_changes, word) if known else torch.zeros(encoder.width)
    if layer in ("word", "character"):
        return x
    composed = torch.zeros(encoder.width)
    for character in word:
        c = vector(encoder.character_changes, character)
        if layer in ("gate", "mixed"):
            W = torch.cat([encoder.gate_word.weight, encoder.gate_character.weight], dim=1)
            gate = torch.tanh(W @ torch.cat([x, c]) + encoder.gate_word.bias)
            composed = composed + (gate + (encoder.config.gate == "authors")) * c
        else:
            composed = composed + c / len(word)
    if not known:
        return composed
    if layer in ("mixed", "max-pool"):
        return torch.stack([max(a, b) for a, b in zip(x, composed, strict=True)])
    return (x + composed) / (2 if layer == "gate" else 1)


@pytest.mark.parametrize(
    ("layer", "gate"), [*itertools.product(LAYERS, ["authors"]), ("mixed", "printed")]
)
def test_word_layer_equals_the_literal_equations(tiny_vectors, layer, gate):
    encoder = scrambled(tiny_vectors, word_layer=layer, gate=gate, composition="average")
    words = [w for w in ["谢谢", "出租车", "雨", "雨车", "谢谢"] if encoder.can_read(w)]
    fast = encoder.vectors([words])[0]
    slow = torch.stack([literal_word(encoder, word) for word in words]).mean(dim=0)
    torch.testing.assert_close(fast, slow)
    used = [p for p in encoder.parameters() if len(p) > 1]
    for one, other in zip(
        *(torch.autograd.grad(v.square().sum(), used) for v in (fast, slow)), strict=True
    ):
        torch.testing.assert_close(one.to_dense(), other)


@pytest.mark.parametrize(("activation", "layers"), [("linear", 1), ("tanh", 2), ("relu", 1)])
def test_matrix_transforms_each_word_and_dan_the_mean(tiny_vectors, activation, layers):
    function = {"linear": lambda x: x, "tanh": torch.tanh, "relu": torch.relu}[activation]
    for kind in ("matrix", "dan"):
        encoder = scrambled(tiny_vectors, composition=kind, activation=activation, layers=layers)
        words = encoder.read(TEXTS[0])
        x = encoder.inspect(words).final
        x = x.mean(dim=0, keepdim=True) if kind == "dan" else x
        linears = [m for m in encoder.composition.modules() if isinstance(m, torch.nn.Linear)]
        assert len(linears) == layers
        for linear in linears:
            x = function(x @ linear.weight.T + (linear.bias if kind == "dan" else 0))
        torch.testing.assert_close(encoder.embed([words])[0], x.mean(dim=0))


@pytest.mark.parametrize("composition", ["rnn", "lstm"])
def test_a_recurrent_sentence_equals_the_literal_recurrence(tiny_vectors, composition):
    encoder = scrambled(tiny_vectors, composition=composition)
    into, across, *biases = encoder.composition.cell.parameters()
    sentences = [encoder.read(text) for text in TEXTS]
    for words, vector in zip(sentences, encoder.embed(sentences), strict=True):
        hidden = memory = torch.zeros(encoder.width)
        for x in encoder.inspect(words).final:
            hidden = (total := into @ x + across @ hidden + sum(biases)).tanh()
            if composition == "lstm":
                input_gate, forget_gate, candidate, output_gate = total.chunk(4)
                memory = forget_gate.sigmoid() * memory + input_gate.sigmoid() * candidate.tanh()
                hidden = output_gate.sigmoid() * memory.tanh()
        torch.testing.assert_close(vector, hidden)


@pytest.mark.parametrize(("layer", "composition"), list(itertools.product(LAYERS, COMPOSITIONS)))
def test_batch_order_and_padding_change_no_vector(tiny_vectors, layer, composition):
    encoder = scrambled(tiny_vectors, word_layer=layer, composition=composition)
    sentences = [encoder.read(text) for text in TEXTS]
    alone = torch.cat([encoder.vectors([sentence]) for sentence in sentences])
    torch.testing.assert_close(encoder.vectors(sentences), alone)
    torch.testing.assert_close(encoder.vectors(sentences[::-1]).flip(0), alone)


@pytest.mark.parametrize(
    "settings",
    [
        {"damping": 0.01},
        {"word_layer": "character"},
        {"word_layer": "word", "composition": "matrix", "activation": "tanh"},
        {"activation": "relu", "layers": 2},
        {"word_layer": "averaged", "composition": "matrix", "activation": "tanh"},
        {"word_layer": "gate", "gate": "printed"},
        {"word_layer": "max-pool"},
    ],
    ids=str,
)
@given(
    st.lists(
        st.text("我们們出租车機场谢雨 AＡ1😀\n\r\0\x1e\u200b\ud800", max_size=9)
        | st.sampled_from(["出租车站", "中华人民共和国", "谢雨天下", "车机场面", "天下雨"]),
        min_size=1,
        max_size=5,
    )
)
def test_the_folded_table_gives_the_same_vectors(tiny_vectors, settings, texts):
    encoder = scrambled(tiny_vectors, **settings)
    one_by_one = encoder.embed([encoder.read(text) for text in texts])
    with patch("sentrep_core.models.mixed._FOLD_FROM", 0):
        torch.testing.assert_close(encoder.encode(texts), one_by_one, equal_nan=True)


def test_damping_halves_a_word_with_that_share_of_the_corpus(tiny_vectors):
    vocabulary = tiny_vectors.vocabulary
    share = vocabulary.counts[vocabulary.rows["谢谢"]] / sum(vocabulary.counts)
    plain, damped = (scrambled(tiny_vectors, composition="average", damping=d) for d in (0, share))
    torch.testing.assert_close(damped.encode(["谢谢"]), plain.encode(["谢谢"]) / 2)


def test_max_margin_takes_the_hardest_negative_from_either_side():
    torch.manual_seed(0)
    first, second = torch.randn(2, 5, 4)
    total = 0
    for i in range(5):
        rivals = [side[j] for side in (first, second) for j in range(5) if j != i]
        for own in (first[i], second[i]):
            hardest = max(F.cosine_similarity(own, rival, dim=0) for rival in rivals)
            total += max(0, 0.4 - F.cosine_similarity(first[i], second[i], dim=0) + hardest)
    torch.testing.assert_close(max_margin(first, second, 0.4), total / 5)


def test_ranking_loss_counts_only_pairs_in_the_wrong_order():
    first, second = torch.tensor([[1.0, 0], [1, 0]]), torch.tensor([[1.0, 0], [0, 1]])
    assert ranking(first, second, torch.tensor([5.0, 0])) == pytest.approx(0, abs=1e-6)
    assert ranking(first, second, torch.tensor([0.0, 5])) == pytest.approx(20)
    assert ranking(first, second, torch.tensor([3.0, 3])) == 0


def test_the_optimiser_equals_torchs_adam_on_the_clipped_and_penalised_loss(tiny_vectors):
    """Only the rows in use move, and they are pulled back towards their start."""
    settings = {"pull": 0.05, "l2": 0.01, "clip": 0.5, "table_learning_rate": 2e-4}
    ours, theirs = (scrambled(tiny_vectors, **settings) for _ in range(2))
    sentences = [ours.read(text) for text in TEXTS]
    optimiser = Optimiser(network := Network(ours, "paraphrase"))
    reference, tables = torch.optim.Adam(theirs.parameters(), 2e-4), set(theirs.tables())
    for _ in range(4):
        optimiser.step(backward(network, [Term(sentences, lambda v: v.square().sum())])[1], 0)
        reference.zero_grad()
        theirs.vectors(sentences).square().sum().backward()
        used = {table: table.grad.coalesce().indices()[0] for table in tables}
        for parameter in theirs.parameters():
            parameter.grad = parameter.grad.to_dense()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.5)
        pull = sum(0.05 * table[rows].square().sum() for table, rows in used.items())
        (pull + sum(0.005 * p.square().sum() for p in set(theirs.parameters()) - tables)).backward()
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=2e-6, rtol=0)


def test_dense_gradients_as_on_a_gpu_train_the_same_model_as_sparse_ones(tiny_vectors, monkeypatch):
    def trained():
        network = Network(scrambled(tiny_vectors, pull=0.05), "paraphrase")
        optimiser = Optimiser(network)
        for text in TEXTS:  # Each step leaves out rows that the last one moved.
            term = Term([network.encoder.read(text)], lambda vectors: vectors.square().sum())
            optimiser.step(backward(network, [term])[1], 0)
        return network.state_dict()

    sparse = trained()
    monkeypatch.setattr(
        Changes,
        "forward",
        lambda own, initial, at: initial[at.rows] + F.embedding(at.slots, own.delta, 0),
    )
    torch.testing.assert_close(trained(), sparse)


def test_gate_weights_and_contributions_follow_their_definitions(tiny_vectors):
    encoder = scrambled(tiny_vectors)
    parts = encoder.inspect(["出租车"])
    gated = (parts.gates * parts.characters).norm(dim=1).numpy()
    weights = character_weights(encoder, ["谢谢", "出租车", "😀"])
    assert weights["character"].tolist() == list("谢谢出租车")
    np.testing.assert_allclose(
        weights["gate_weight"][2:], gated / parts.characters.norm(dim=1).numpy(), rtol=1e-5
    )
    np.testing.assert_allclose(weights["share"], [0.5, 0.5, *gated / gated.sum()], rtol=1e-5)
    atomic, composed = (F.cosine_similarity(parts.final, part).item() for part in parts[:2])
    ratios = contributions(encoder, ["出租车", "雨车"])["contribution_ratio"]
    assert ratios[0] == pytest.approx(composed / (atomic + composed), rel=1e-5)
    assert np.isnan(ratios[1]), "an unknown word has no atomic vector"


def test_starting_rows_are_those_of_the_whole_centred_table(tiny_vectors):
    encoder = scrambled(tiny_vectors, vector_length=2.0)
    whole = tiny_vectors.codes * tiny_vectors.scales.astype(float)
    whole -= whole.mean(axis=0)
    whole *= 2 / np.linalg.norm(whole, axis=1, keepdims=True)
    np.testing.assert_allclose(encoder.initial[[5, 0, 5]], whole[[5, 0, 5]], atol=1e-5)
