"""Chinese in the browser and in saved figures, on a computer that has no Chinese font.

A browser takes seconds to load the whole font, so it gets the common characters first, and the
rest only if a page has one. `sentrep_research.recipes.font` cuts that small font.
"""

import base64
import mimetypes
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from streamlit.components.v1 import declare_component

from sentrep_core.files import read_cached, write_cached
from sentrep_core.paths import home
from sentrep_core.text import cut_font, packaged_face_bytes

COMMON = Path(__file__).with_name("font") / "common.otf"
_INSTALLED = ("PingFang SC", "PingFangSC-Regular", "Microsoft YaHei", "Noto Sans CJK SC")
_RANGE = "U+01CD-01DC, U+2E80-9FFF, U+F900-FAFF, U+FE30-FFEF, U+20000-323AF"
_DECLARING = threading.Lock()
"""Streamlit finds a component's module with `inspect.getmodule`, which is not thread-safe."""


def _whole() -> Path:
    return home() / "cache" / "font" / "han.otf"


@cache
def _is_sound(file: Path, *version: int) -> bool:
    return read_cached(file) is not None


def font_folder() -> Path | None:
    """Holds the packaged font's Simplified face. Browsers cannot load a whole collection."""
    with suppress(OSError):
        stat = _whole().stat() if _whole().exists() else None
        if not (stat and _is_sound(_whole(), stat.st_mtime_ns, stat.st_size)):
            write_cached(_whole(), packaged_face_bytes(), 1)
        return _whole().parent
    return None


def font_face_css() -> str:
    """Of a family's faces, a browser tries the last first."""
    # Under its own type, the server would spend a second compressing a font for each browser.
    mimetypes.add_type("font/woff2", ".otf")
    installed = ", ".join(f'local("{name}")' for name in _INSTALLED)
    faces = []
    for file in filter(Path.is_file, (_whole(), COMMON)):
        # A component's folder is the one place outside the app's own that Streamlit will serve.
        with _DECLARING:
            component = declare_component(file.stem, path=file.parent)
        url = f"component/{component.name}/{file.name}"
        faces.append(
            f'@font-face {{ font-family: "sentrep-han"; src: {installed}, url("{url}"); '
            f"font-display: swap; unicode-range: {_RANGE}; }}"
        )
    return "".join(faces)


def embedded_face_css(text: str) -> str:
    """Only the characters of this text, for a file that may fetch nothing."""
    font = base64.b64encode(cut_font(text)).decode()
    return (
        f'@font-face {{ font-family: "sentrep-han"; src: url(data:font/otf;base64,{font}); '
        f"unicode-range: {_RANGE}; }}"
    )
