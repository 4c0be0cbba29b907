"""Chinese in the browser and in saved figures, on a computer that has no Chinese font."""

import mimetypes
from pathlib import Path

import streamlit as st
from streamlit.components.v1 import declare_component

from sentrep_core.paths import home
from sentrep_core.runs.files import write_whole
from sentrep_core.text.glyphs import packaged_face_bytes

_INSTALLED = ("PingFang SC", "PingFangSC-Regular", "Microsoft YaHei", "Noto Sans CJK SC")


@st.cache_resource(show_spinner=False)
def _extracted(folder: Path) -> Path | None:
    try:
        if not (folder / "han.otf").is_file():
            folder.mkdir(parents=True, exist_ok=True)
            write_whole(folder / "han.otf", packaged_face_bytes())
    except OSError:
        return None
    # Under its own type, the server would spend a second compressing it for each browser.
    mimetypes.add_type("font/woff2", ".otf")
    return folder


def font_folder() -> Path | None:
    """Holds the packaged font's Simplified face. Browsers cannot load a whole collection."""
    return _extracted(home() / "cache" / "font")


def font_face_css() -> str:
    sources = [f'local("{name}")' for name in _INSTALLED]
    if folder := font_folder():
        # A component's folder is the one place outside the app's own that Streamlit will serve.
        sources.append(f'url("component/{declare_component("font", path=folder).name}/han.otf")')
    return (
        f'@font-face {{ font-family: "sentrep-han"; src: {", ".join(sources)}; font-display: swap; '
        "unicode-range: U+01CD-01DC, U+2E80-9FFF, U+F900-FAFF, U+FE30-FFEF, U+20000-323AF; }"
    )
