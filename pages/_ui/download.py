"""Tables and figures to take away. Each file is made when its button is clicked."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from pages._ui.fonts import font_folder
from pages._ui.text import notice
from pages._ui.translation import in_language, tr
from sentrep_core.data import check_for_excel, csv_bytes, printable, xlsx_bytes
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text import PACKAGED_FACE

if TYPE_CHECKING:
    import altair as alt

_FIGURE_FONT = f"{PACKAGED_FACE}, PingFang SC, Microsoft YaHei, sans-serif"


def download(label: str, content: Callable[[], bytes | str], file_name: str) -> None:
    st.download_button(
        tr(label),
        in_language(content),
        file_name,
        key=f"download-{file_name}",
        on_click="ignore",
        icon=":material/download:",
    )


def download_csv(frame: pd.DataFrame, name: str, label: str = msg("These numbers (CSV)")) -> None:
    download(label, partial(csv_bytes, frame), f"{name}.csv")


def download_workbook(sheets: Mapping[str, pd.DataFrame], name: str, label: str) -> None:
    try:  # Now, since a button cannot say why it failed.
        for frame in sheets.values():
            check_for_excel(frame)
    except InputError as error:
        notice(msg("There is no workbook. {error}", error=error.message), "warning")
    else:
        download(label, partial(xlsx_bytes, sheets), f"{name}.xlsx")


def _printable(spec: Any) -> Any:
    if isinstance(spec, dict):
        return {key: _printable(value) for key, value in spec.items()}
    if isinstance(spec, list):
        return list(map(_printable, spec))
    return printable(spec) if isinstance(spec, str) else spec


def figure_bytes(chart: "alt.TopLevelMixin", kind: str) -> bytes:
    import altair as alt
    import vl_convert

    if folder := font_folder():
        vl_convert.register_font_directory(str(folder))
    with alt.data_transformers.enable("default", max_rows=None):
        spec = _printable(chart.to_dict(validate=False))
    spec["config"] = {
        "font": _FIGURE_FONT,
        "view": {"continuousWidth": 520, "continuousHeight": 320},
    }
    if kind == "pdf":
        return vl_convert.vegalite_to_pdf(spec)
    return vl_convert.vegalite_to_svg(spec).encode()


def download_figure(chart: Callable[[], "alt.TopLevelMixin"], name: str) -> None:
    for kind in ("svg", "pdf"):
        download(
            msg("Figure ({format})", format=kind.upper()),
            partial(lambda kind: figure_bytes(chart(), kind), kind),
            f"{name}.{kind}",
        )


def download_table_and_figure(
    frame: pd.DataFrame, chart: Callable[[], "alt.TopLevelMixin"], name: str
) -> None:
    with st.container(horizontal=True):
        download_csv(frame, name)
        download_figure(chart, name)
