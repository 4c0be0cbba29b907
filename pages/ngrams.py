import pandas as pd
import streamlit as st

from pages._ngrams import one_text, tables
from pages._ui import address, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model
from pages._ui.text import aside, caption, in_script, verbatim
from pages._ui.translation import tr
from sentrep_core.explain.highlights import explain_text
from sentrep_core.runs.model import Model
from sentrep_research.papers.shipped import FAITHFULNESS

GALLERY = [
    ("主队加时赛绝杀对手晋级四强", "sports", "Plain sports words."),
    ("考研复试分数线下周公布", "education", "Three exam terms in a row."),
    ("地铁旁精装两居月底开盘", "realty", "An estate agent's vocabulary."),
    ("新版网游开放公测赠送稀有坐骑", "game", "Gaming jargon."),
    ("男子深夜醉驾撞坏护栏被拘留", "society", "Local news often opens with 男子."),
    ("两国外长会谈商讨停火协议", "politics", "Diplomatic terms."),
    ("楼市下半场谁能拿到冠军奖杯", "realty", "A sports metaphor about housing."),
    ("退役球星考上大学攻读硕士", "education", "Two topics at once."),
    ("这次不谈股票只谈孩子", "education", "A detector cannot see that 股票 is negated."),
    ("央行降準釋放長期資金", "finance", "Traditional characters."),
    ("立法院三讀通過總預算案 朝野協商破局", "politics", "A Taiwanese headline of today."),
    ("我今天早上吃了两个包子", "", "Not news at all."),
]


def gallery(model: Model) -> None:
    caption(
        "Model-written and model-labelled headlines, some of them meant to mislead. The "
        "predictions are computed now. Green counts for the predicted topic, and the deciding "
        "n-grams are underlined."
    )
    rows = []
    for text, meant, remark in GALLERY:
        explanation = explain_text(model.network, text := in_script(text))
        mark = "✓" if explanation.topic == meant else "✗ " + tr(f"Meant as {meant}.")
        mark *= meant in model.run.record.labels
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(width=580):
                glyphs.highlighted(explanation, large=False)
            with st.container(gap=None):
                verbatim(f"{mark} {tr(glyphs.verdict(explanation))}")
                aside(f"{remark} {explanation.note}")
            st.button(
                tr("Open"),
                key=text,
                on_click=address.put,
                kwargs={"text": text, "view": None, **dict.fromkeys(one_text.OF_THE_TEXT)},
            )
        rows.append((text, meant, explanation.topic, explanation.probabilities.max()))
    download_csv(
        pd.DataFrame(rows, columns=["text", "meant", "predicted", "confidence"]), "gallery"
    )


def how_faithful(model: Model) -> None:
    for _, row in FAITHFULNESS.stored().iterrows():
        if row["model"] == model.run.name:
            aside(
                f"Are the highlights faithful? On {row['texts']:,} validation headlines, the "
                f"predicted topic's mean probability is {row['whole']:.0%}. Blanking the top two "
                f"n-grams leaves {row['top_blanked']:.0%}, and blanking two random ones of the "
                f"same lengths leaves {row['random_blanked']:.0%} (sentrep reproduce "
                "faithfulness)."
            )


VIEWS = {"text": "One text", "top": "Top n-grams", "detector": "One detector", "gallery": "Gallery"}
SHOW = (one_text.show, tables.by_topic, tables.one_detector, gallery)

with frame("ngrams"):
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view = controls.views(VIEWS)
        chosen = pick_model("detectors", resets=one_text.OF_THE_TEXT)
    SHOW[list(VIEWS).index(view)](chosen)
    if view in ("text", "gallery"):
        how_faithful(chosen)
