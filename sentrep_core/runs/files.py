"""Writing a run's files so that a crash leaves the old one or the new one, never a part."""

import json
import os
import time
import uuid
from pathlib import Path


def write_whole(path: Path, content: bytes | str) -> None:
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode("utf-8") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        for attempts_left in reversed(range(20)):
            try:
                os.replace(partial, path)
                return
            except PermissionError:  # Windows, while a page reads the old file.
                if not attempts_left:
                    raise
                time.sleep(0.05)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    write_whole(path, json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n")
