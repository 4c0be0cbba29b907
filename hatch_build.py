"""Put the app and the shipped models into the wheel, under sentrep_core/_app."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludeApp(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A plain force-include would also copy them for an editable install, and go stale there.
        if version != "editable":
            for name in ("app.py", "pages", ".streamlit/config.toml", "checkpoints"):
                build_data["force_include"][name] = f"sentrep_core/_app/{name}"
