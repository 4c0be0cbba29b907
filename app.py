"""The home page: the questions that the app answers."""

import streamlit as st

from pages._ui.frame import frame, link, offered_pages

ABOUT = {
    "Words": "For linguists. A model that mixes each word's own vector with its characters' shows "
    "how much of the meaning comes from the parts.",
    "Sentences": "Score pairs of sentences and see why, or sort a list of texts into classes.",
    "Glyphs": (
        "For teaching. A model that sees only 20×20 images of characters sorts headlines into "
        "topics with n-gram detectors."
    ),
    "The papers": "Every table of both papers, rerun, with a verdict on each claim.",
    "Your models": "Train either model on your own data, then use it on every page that it suits.",
}

with frame():
    st.write(
        "Look inside two small Chinese sentence encoders. Every page opens on a worked example, "
        "takes your own text or file, and offers its numbers as a download. Your text stays on "
        "the computer that runs the app."
    )
    for group, about in ABOUT.items():
        with st.container(border=True, gap="xsmall"):
            st.subheader(group, anchor=False)
            st.caption(about)
            for name, page in offered_pages().items():
                if page.group == group:
                    link(name, f"**{page.title}.** {page.question}")
    st.caption(
        "The models follow Wang, Zhang and Zong's mixed character-word model, and Liu, Wang and "
        "Yin's 3D-ConvLM. Pinyin and glosses are from CC-CEDICT (CC BY-SA)."
    )
    # Never shown. The browser takes seconds to load its chart library, so it starts now.
    with st.container(key="preload"):
        st.plotly_chart({"data": [{"type": "scatter", "x": [0], "y": [0]}]})
