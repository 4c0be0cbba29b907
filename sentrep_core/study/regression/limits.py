"""How large a model may be. A fit cannot be stopped once it runs, so it is refused beforehand."""

from typing import NamedTuple

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.paths import is_classroom


class Limits(NamedTuple):
    rows: int
    terms: int
    seconds: float
    """As `fitting.expected_seconds` estimates them, for all the fits of one question."""


USUAL = Limits(rows=2_000_000, terms=200, seconds=900)
CLASSROOM = Limits(rows=10_000, terms=20, seconds=2)


def check_shape(rows: int, terms: int) -> None:
    limits = CLASSROOM if is_classroom() else USUAL
    if rows <= limits.rows and terms <= limits.terms:
        return
    if is_classroom():
        raise InputError(
            msg(
                "A classroom fits up to {most_rows:,} rows and {most_terms} terms, and this model "
                "has {rows:,} and {terms:,}. Run sentrep on your own computer for it.",
                most_rows=limits.rows,
                most_terms=limits.terms,
                rows=rows,
                terms=terms,
            )
        )
    raise InputError(
        msg(
            "sentrep fits up to {most_rows:,} rows and {most_terms} terms, and this model has "
            "{rows:,} and {terms:,}.",
            most_rows=limits.rows,
            most_terms=limits.terms,
            rows=rows,
            terms=terms,
        )
    )


def check_time(seconds: float) -> None:
    if is_classroom() and seconds > CLASSROOM.seconds:
        raise InputError(
            msg(
                "This model would take more than the few seconds that a classroom allows. Test "
                "fewer measures at once, or run sentrep on your own computer."
            )
        )
    if seconds > USUAL.seconds:
        minutes = seconds / 60
        raise InputError(
            msg(
                "This model would take about {minutes:,.0f} minutes, and the limit is "
                "{most_minutes:.0f}. Test fewer measures at once, or fit each word's mean.",
                minutes=minutes,
                most_minutes=USUAL.seconds / 60,
            )
        )
