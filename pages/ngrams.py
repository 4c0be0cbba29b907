import pandas as pd
import streamlit as st

from pages._ngrams import by_topic, one_detector, one_text
from pages._ui import address, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model
from pages._ui.text import as_example, aside, caption, class_name, verbatim
from pages._ui.translation import tr
from sentrep_core.explain import explain_text
from sentrep_core.messages import msg, sentences
from sentrep_core.runs import Model
from sentrep_research.papers.shipped import FAITHFULNESS

GALLERY = [
    ("主队加时赛绝杀对手晋级四强", "sports", msg("Plain sports words.")),
    ("考研复试分数线下周公布", "education", msg("Three exam terms in a row.")),
    ("地铁旁精装两居月底开盘", "realty", msg("An estate agent's vocabulary.")),
    ("新版网游开放公测赠送稀有坐骑", "game", msg("Gaming jargon.")),
    ("男子深夜醉驾撞坏护栏被拘留", "society", msg("Local news often opens with 男子.")),
    ("两国外长会谈商讨停火协议", "politics", msg("Diplomatic terms.")),
    ("楼市下半场谁能拿到冠军奖杯", "realty", msg("A sports metaphor about housing.")),
    ("退役球星考上大学攻读硕士", "education", msg("Two topics at once.")),
    ("这次不谈股票只谈孩子", "education", msg("A detector cannot see that 股票 is negated.")),
    ("央行降準釋放長期資金", "finance", msg("Finance and stocks share many words.")),
    ("立法院三讀通過總預算案 朝野協商破局", "politics", msg("A Taiwanese headline of today.")),
    ("我今天早上吃了两个包子", "", msg("Not news at all.")),
]


def mark(model: Model, predicted: str, meant: str) -> str:
    """Whether the model is right, if it has the class that was meant."""
    if meant not in model.run.record.labels:
        return ""
    if predicted == meant:
        return "✓"
    correction = tr(msg("Meant as {topic}.", topic=class_name(model.run, meant)))
    return f"✗ {correction}"


def gallery(model: Model) -> None:
    caption(
        msg(
            "Model-written and model-labelled headlines, some of them meant to mislead. The "
            "predictions are computed now. Green counts for the predicted topic, and the deciding "
            "n-grams are underlined."
        )
    )
    rows = []
    for headline, meant, remark in GALLERY:
        text = as_example(headline)
        explanation = explain_text(model.network, text)
        verdict = tr(glyphs.verdict(model.run, explanation))
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(width=580):
                glyphs.highlighted(explanation, large=False)
            with st.container(gap=None):
                verbatim(f"{mark(model, explanation.topic, meant)} {verdict}")
                aside(sentences([remark, explanation.note]))
            st.button(
                tr(msg("Open")),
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
                msg(
                    "Do the underlined n-grams really matter? On {texts:,} validation headlines, "
                    "the predicted topic's mean probability is {whole:.0%}. Blanking the top two "
                    "n-grams leaves {top_blanked:.0%}, and blanking two random ones of the same "
                    "lengths leaves {random_blanked:.0%}.\n"
                    "To rerun: sentrep reproduce faithfulness",
                    texts=row["texts"],
                    whole=row["whole"],
                    top_blanked=row["top_blanked"],
                    random_blanked=row["random_blanked"],
                )
            )


VIEWS = {
    "text": msg("One text"),
    "top": msg("Top n-grams"),
    "detector": msg("One detector"),
    "gallery": msg("Gallery"),
}
SHOW = {
    "text": one_text.show,
    "top": by_topic.show,
    "detector": one_detector.show,
    "gallery": gallery,
}

with frame("ngrams"):
    view = controls.views(VIEWS)
    chosen = pick_model("detectors", resets=one_text.OF_THE_TEXT)
    SHOW[view](chosen)
    if view in ("text", "gallery"):
        how_faithful(chosen)
