"""Experiments' files, surveys and corpora, as the pages take them."""

import pandas as pd

from tests.conftest import needs_gensim
from tests.test_experiment_files import SURVEYS, WORDS, lines
from tests.test_pages import (
    errors,
    labelled,
    no_workers,  # noqa: F401
    rerun,
    text_of,
    upload,
    visit,
)


def test_each_uploaded_file_is_a_subject():
    app = visit("regression", view="own")
    for name in ("p1.csv", "p2.csv"):
        app.file_uploader[0].upload(name, lines("word,rt", "{word},{rt}").encode())
    app = rerun(app)
    assert "12 rows" in text_of(app)
    assert "each is taken as one: p1.csv, p2.csv." in text_of(app)
    assert labelled(app.selectbox, "Column of the subject (optional)").value == "subject"


def test_a_survey_is_turned():
    app = upload(visit("people", view="own"), SURVEYS["Wenjuanxing"])
    assert "a survey of 6 words, a column each, by 3 raters" in text_of(app)
    assert "6 different words have a value" in text_of(app)


def test_the_user_chooses_between_columns_of_values():
    frame = pd.DataFrame({"word": WORDS, "unsure": [4, 23, 6, 9, 26, 18], "clarity": [5, 1] * 3})
    app = upload(visit("people", view="own"), frame.to_csv(index=False))
    assert "It could be: unsure, clarity." in errors(app)
    app = rerun(labelled(app.selectbox, "Column of the values").select("clarity"))
    assert "6 different words have a value" in text_of(app)


def test_a_corpuss_skipped_file_is_named(write, tmp_path):
    needs_gensim()
    (tmp_path / "texts").mkdir()
    write("老师喜欢电脑。\n" * 10, "texts/a.txt")
    write(b"%PDF-", "texts/b.pdf")
    app = visit("corpus", source="path")
    app = rerun(app.text_input(key="corpus/path").input(str(tmp_path / "texts")))
    app = rerun(labelled(app.button, "Learn the vectors").click())
    assert "Skipped for their suffix (1 in all): b.pdf." in text_of(app)
