import streamlit as st

from pages._lesson.document import document, with_font
from pages._ui import controls
from pages._ui.download import download
from pages._ui.fonts import embedded_face_css, font_face_css
from pages._ui.frame import frame
from pages._ui.models import pick_model, remembered
from pages._ui.text import caption
from pages._ui.translation import current_language
from sentrep_core import api
from sentrep_core.data import csv_bytes
from sentrep_core.explain import LONGEST_HEADLINE
from sentrep_core.messages import msg

HEADLINES = """国足门将退役后考研成功
楼市下半场谁能拿到冠军
立法院三读通过总预算案
新款手机搭载自研芯片
我今天早上吃了两个包子"""
# The page's title and question take the first 125 pixels.
FILLS_THE_SCREEN = """<style>
[data-testid="stMainBlockContainer"]:has(.st-key-lesson) { max-width: none; }
.st-key-lesson > div, .st-key-lesson iframe {
  height: max(420px, 100vh - 125px) !important; flex: none !important;
}
</style>"""

with frame("lesson"):
    # Above the box, so that the whole model fits a projector's first screen.
    stage = st.container(key="lesson")
    typed = controls.text(msg("Your headlines, one a line"), "headlines", HEADLINES, 130)
    model = pick_model("detectors")
    texts = [line.strip() for line in typed.splitlines() if line.strip()]
    lesson = remembered(
        (model.run.stamp, current_language(), *texts),
        msg("Preparing"),
        lambda _: document(model, texts),
    )
    st.html(FILLS_THE_SCREEN)
    stage.iframe(with_font(lesson, font_face_css()), height=560)
    caption(
        msg(
            "Each row is one of the detectors that do most for this headline. A pinker cell is a "
            "stronger firing, for the window that starts there. Every number is the model's own."
        )
    )
    read = [" ".join(text.split())[:LONGEST_HEADLINE] for text in texts]
    with st.container(horizontal=True):
        download(
            msg("The lesson, to use offline (HTML)"),
            lambda: with_font(lesson, embedded_face_css(lesson)),
            "lesson.html",
        )
        download(
            msg("These numbers (CSV)"),
            lambda: csv_bytes(api.classify(read, model=model)),
            "lesson.csv",
        )
