import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import sentrep_core
from sentrep_core import InputError
from sentrep_core.config import GlyphConfig
from sentrep_core.families.presets import preset_config
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.models.glyph_reader import build_assets
from sentrep_core.runs.work import train_run
from sentrep_core.text.glyphs import packaged_font

TEXTS = {
    "character": ["谢谢你的关心和帮助我们明天再见面吧", "雨", "今天 下雨了"],
    "word": [
        "the cat sat on the mat while a dog ran up and down the long road",
        "rain",
        "it is, I think",
    ],
}


def build(**settings):
    torch.manual_seed(0)
    config = GlyphConfig(**{"kernels": 3} | settings)
    encoder = GlyphEncoder(config, build_assets(config, TEXTS[config.unit][:1])).double()
    encoder.pixels = lambda images: images.double() / 255
    for group in encoder.detectors:
        torch.nn.init.normal_(group.bias, 0.1, 0.1)
    return encoder.eval()


def literal(encoder, units):
    """The paper's own form: a video of the text, reversed for the backward kernels, and Conv3d."""
    config, pooled = encoder.config, []
    for group in encoder.detectors:
        length = config.length if config.pooling == "printed" else max(len(units), group.span)
        frames = [encoder.image(unit) for unit in units + [" "] * (length - len(units))]
        video = torch.tensor(np.stack(frames, axis=-1) / 255)[None, None]  # [1, 1, H, W, L]
        for at, way in enumerate(dict.fromkeys(group.directions)):
            own = slice(at * config.kernels, (at + 1) * config.kernels)
            turn = (lambda t: t.flip(-1)) if way == "backward" else (lambda t: t)
            kernels = turn(
                group.weight[:, own].permute(1, 2, 0).reshape(-1, 1, *encoder.shape, group.n)
            )
            conv = torch.nn.Conv3d(1, config.kernels, (*encoder.shape, group.n))
            found = torch.func.functional_call(
                conv, {"weight": kernels, "bias": group.bias[own]}, turn(video)
            )
            found = found[0, :, 0, 0].relu()
            if config.second_layer:
                found = F.conv1d(
                    found, turn(group.second.weight[own]), group.second.bias[own]
                ).relu()
            printed = config.pooling == "printed"
            pooled.append(
                F.max_pool1d(found, 3, 3, 0, 3).flatten() if printed else found.max(dim=1).values
            )
    return torch.cat(pooled)


VARIANTS = [
    {},
    {"pooling": "printed", "length": 15},
    {"second_layer": True, "sizes": (3,)},
    {"second_layer": True, "sizes": (3,), "pooling": "printed", "length": 15},
]


@pytest.mark.parametrize(
    ("unit", "directions", "variant"),
    list(itertools.product(TEXTS, ["forward", "backward", "both"], VARIANTS)),
)
def test_outputs_and_gradients_equal_conv3d(unit, directions, variant):
    encoder = build(unit=unit, directions=directions, **variant)
    sentences = [encoder.read(text) for text in TEXTS[unit]]
    fast, slow = encoder.vectors(sentences), torch.stack([literal(encoder, s) for s in sentences])
    assert fast.shape[1] == encoder.width and fast.count_nonzero() > 2
    torch.testing.assert_close(fast, slow)
    mix = torch.randn_like(fast)
    found = (torch.autograd.grad((v * mix).sum(), list(encoder.parameters())) for v in (fast, slow))
    for one, other in zip(*found, strict=True):
        torch.testing.assert_close(one, other)


def test_the_published_shape_gives_the_papers_1250_features():
    config = preset_config(
        "glyph-published-trigram", {"unit": "word", "length": 81, "directions": "forward"}
    )
    assert GlyphEncoder(config, build_assets(config, ["a"])).width == 1250


def test_padding_and_the_slow_path_change_no_vector():
    encoder = build(glyph_layers=(16, 8))
    sentences = [encoder.read(text) for text in TEXTS["character"]]
    alone = torch.cat([encoder.vectors([sentence]) for sentence in sentences])
    torch.testing.assert_close(encoder.vectors(sentences), alone)
    torch.testing.assert_close(encoder.embed(sentences), alone.float())
    batch = encoder.batch(sentences)
    torch.testing.assert_close(encoder.pool(encoder.feature_maps(batch), batch.lengths), alone)


def test_an_unseen_character_reads_as_it_would_if_seen():
    unseen = build()
    seen = GlyphEncoder(unseen.config, build_assets(unseen.config, ["鑫龘"])).double()
    seen.pixels = unseen.pixels
    seen.load_state_dict(unseen.state_dict())
    assert "鑫" not in unseen.bitmaps
    torch.testing.assert_close(unseen.vectors([["鑫", "龘"]]), seen.vectors([["鑫", "龘"]]))


def test_capitals_are_other_images_unless_lower_case_is_set():
    for lower_case in (False, True):
        encoder = build(unit="word", lower_case=lower_case).eval()
        vectors = encoder.vectors([encoder.read(text) for text in ("The CAT", "the cat")])
        assert torch.allclose(*vectors) == lower_case


def test_missing_characters_and_truncation_are_reported():
    encoder = build(length=5)
    assert encoder.note("好😀") == "not in the font, so left blank: 😀"
    assert not encoder.image("😀").any()
    assert encoder.read("😀 😀") == []
    assert encoder.note("一二三四五六七") == "only the first 5 of 7 characters were read"
    assert "too wide" in build(unit="word").note("a pneumonoultramicroscopic word")


def test_glyphs_keep_their_place_in_a_fixed_cell():
    font = packaged_font()
    rows = {c: np.flatnonzero(font.draw(c, "character").max(axis=1) > 64) for c in "一。国"}
    assert 7 <= rows["一"].min() <= rows["一"].max() <= 11
    assert rows["。"].min() > 10
    assert len(rows["国"]) >= 17
    assert font.draw("typography", "word").shape == (20, 131)
    japanese = packaged_font("Noto Sans CJK JP")
    assert (font.draw("直", "character") != japanese.draw("直", "character")).any()


def test_a_users_font_travels_with_the_run(tmp_path, new_run, write):
    builder, pen = FontBuilder(1000), TTGlyphPen(None)
    pen.moveTo((100, 0)), pen.lineTo((500, 800)), pen.lineTo((900, 0)), pen.closePath()
    builder.setupGlyphOrder([".notdef", "triangle"])
    builder.setupCharacterMap(dict.fromkeys(range(0x4E00, 0xA000), "triangle"))
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "triangle": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "triangle": (1000, 100)})
    builder.setupHorizontalHeader(ascent=880, descent=-120)
    builder.setupNameTable({"familyName": "Triangles", "styleName": "Regular"})
    builder.setupOS2(), builder.setupPost()
    builder.save(tmp_path / "own.ttf")
    run = new_run("glyph-pixels", font=str(tmp_path / "own.ttf"), epochs=1)
    train_run(run)
    (tmp_path / "own.ttf").unlink()
    model = sentrep_core.load(run.folder)
    assert model.network.encoder.assets.vocab["face"] == "Triangles"
    np.testing.assert_allclose(*model.encode(["主队", "龘鑫"]), atol=1e-6)
    with pytest.raises(InputError, match="not a TrueType"):
        new_run("glyph-pixels", font=str(write("text", "bad.ttf")))
