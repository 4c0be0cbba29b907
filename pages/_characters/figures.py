"""The gate's values, and one character across its words."""

import pandas as pd

from pages._characters.cards import typed_characters
from pages._ui import charts, controls
from pages._ui.download import download_csv, download_table_and_figure
from pages._ui.models import side_by_side
from pages._ui.text import aside, language, notice, section, verbatim
from pages._ui.translation import current_language, tr
from pages._ui.two_gates import file_name
from sentrep_core.explain import across_words, gate_values
from sentrep_core.messages import msg
from sentrep_core.runs import Model
from sentrep_core.text import dictionary, normalise, to_traditional


def gate_heatmaps(models: list[Model], tables: list[pd.DataFrame]) -> None:
    section(
        msg("Inside the gate"),
        msg(
            "The gate scales each of a character's dimensions, so a row shows what this word "
            "keeps of that character. A pale row is a closed gate."
        ),
    )

    def show(model: Model, side: int) -> None:
        numbers = tables[side - 1]
        weights = numbers.dropna(subset="position").reset_index(drop=True)
        if weights.empty:
            return
        values = gate_values(model.mixed, numbers.drop_duplicates("item")["form"].tolist())
        rows = [
            tr(msg("{character} in {word}", character=character, word=word))
            for character, word in zip(typed_characters(weights), weights["word"], strict=True)
        ]
        columns = [str(dimension) for dimension in range(values.shape[1])]
        is_signed = model.run.record.settings["gate"] == "printed"
        figure = charts.heatmap(values, rows, columns, "gate", 0 if is_signed else None, room=10)
        figure.update_xaxes(tickvals=None, ticktext=None, nticks=4)
        figure.update_layout(margin={"l": 100, "r": 76, "t": 36})
        if not is_signed:
            figure.update_traces(zmin=0, zmax=2)
        charts.plot(
            figure,
            msg("Gate values by character and dimension"),
            min(80 + 26 * len(rows), 1400),
            key=f"gate-values-{side}",
        )
        dimensions = pd.DataFrame(values).add_prefix("d")
        table = weights[["word", "position", "character"]].join(dimensions)
        download_csv(table, file_name("gate-values", side))

    side_by_side(models, show)


def one_character(models: list[Model], characters: list[str]) -> None:
    section(
        msg("One character across its words"),
        msg(
            "Its gate weight in the most frequent words that contain it. A longer bar means that "
            "the word takes more from it."
        ),
    )
    character = controls.select(msg("Character"), "character", characters, width=160)
    form = normalise(character)
    gloss = dictionary.gloss(form, 5, typed=character)
    verbatim(f"{character} {dictionary.pinyin(form)}  {gloss}", "sr-quiet")
    spellings = dictionary.traditional_forms(form)
    is_traditional = language("".join(characters)) == "zh-Hant"
    if is_traditional and len(spellings) > 1:
        aside(
            msg(
                "The model reads Simplified characters, so it takes {spellings} for one.",
                spellings="/".join(spellings),
            )
        )

    def show(model: Model, side: int) -> None:
        family = across_words(model.mixed, form, 24).drop_duplicates("word")
        if family.empty:
            notice(
                msg("No longer word in the vocabulary contains {character}.", character=character)
            )
            return
        labels = family["word"].map(to_traditional) if is_traditional else family["word"]
        if current_language() == "en":
            glosses = family["word"].map(dictionary.short_gloss)
            # A long one would leave half a page no room for the bars.
            glosses = glosses.where(glosses.str.len() <= 24 // len(models), "")
            labels = glosses + " " + labels
        chart = charts.bars(
            labels.tolist(),
            family["gate_weight"].tolist(),
            msg("Gate weight"),
            colour=charts.STRENGTH,
        )
        charts.draw(chart, msg("The character's gate weight in each word"))
        download_table_and_figure(family, lambda: chart, file_name("character-across-words", side))

    side_by_side(models, show)
