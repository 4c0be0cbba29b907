"""In a classroom, a cookie tells one browser's kept work from another's."""

import re
import secrets

import streamlit as st

from sentrep_core.study import DAYS_IN_A_CLASSROOM

_COOKIE = "sentrep-visitor"


def visitor() -> str:
    if "_visitor" not in st.session_state:
        known = str(st.context.cookies.get(_COOKIE))
        is_ours = re.fullmatch("[0-9a-f]{32}", known)
        st.session_state["_visitor"] = known if is_ours else secrets.token_hex(16)
    return str(st.session_state["_visitor"])


def cookie_script() -> str:
    """For every page, since a tab sees only the cookies that there were when it opened."""
    seconds = DAYS_IN_A_CLASSROOM * 24 * 3600
    return f"document.cookie = '{_COOKIE}={visitor()}; max-age={seconds}; path=/; samesite=lax'"
