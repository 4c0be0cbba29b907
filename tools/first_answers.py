"""Store what each page's worked example asks of a model: python -m tools.first_answers"""

import os
from itertools import product
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import streamlit as st
from streamlit.testing.v1 import AppTest

from pages._ui.frame import PAGES
from sentrep_core.paths import app_folder
from sentrep_core.runs import first_answers


def open_first_screens() -> None:
    """Training's look at its data needs torch, but comes below its first screen."""
    scripts = ["app.py", *(f"pages/{name}.py" for name in PAGES if name != "train")]
    for script, language in product(scripts, ("en", "zh-Hant")):  # Each script has its examples.
        app = AppTest.from_file(str(app_folder() / "app.py"), default_timeout=120)
        app.switch_page(script).query_params["lang"] = language
        assert not app.run().exception, script


def computed() -> dict[str, Any]:
    st.cache_resource.clear()
    with patch.object(first_answers, "recording", answers := dict[str, Any]()):
        open_first_screens()
    return answers


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ["SENTREP_HOME"] = home
        first_answers.FILE.write_bytes(first_answers.packed(computed()))
