"""Store what a release gives, for every later version to be tested against.

Run it once for each release, in a checkout of that release: python PATH/record.py COMMIT
"""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import typer

import sentrep_core
from sentrep_core.families.presets import all_presets
from sentrep_research.cli import app

HERE = Path(__file__).resolve().parent
RELEASE = Path(sentrep_core.__file__).parents[1]
TEXTS = ["孩子们在公园里玩耍", "我們去機場", "球队夺得冠军", "谢谢"]

_SMALL = "--set vectors=corpus --set threads=1 --set device=cpu"
_CORPUS = "pretrain corpus.txt --set dimensions=8 --set min_count=1 --set threads=1"
_GUIDED = f"train mixed-guided --data sample-rated {_SMALL} --set fit_width=8 --set guide_epochs=2"
MAKING = [
    f"{_CORPUS} --out corpus",
    f"train mixed --data sample-rated {_SMALL} --set epochs=2 --out rated",
    f"{_GUIDED} --set epochs=2 --out guided",
    "train glyph-pixels --data sample-topics --set kernels=4 --set sizes=2,3 --set epochs=2 "
    "--set whiten=false --set threads=1 --out topics",
    "stimuli --sets 12 --seed 1 --exclude 马虎 --fillers 3 --pseudowords 12 --export study",
    "stimuli --sets 6 --design four-way --no-rotate --lists 2 --export four-way",
    "stimuli --sets 6 --factor transparency --factor log_frequency --export crossed",
    "stimuli --sets 5 --norms norms.csv --match familiarity=1 --export own-norms",
]
STOPPING = {
    "stopped-corpus": f"{_CORPUS} --set epochs=200",
    "stopped-guided": f"{_GUIDED} --set epochs=8",
}
_OF_THE_MODEL = "word corpus_count family_size cosine caoss"
_OF_THE_GATE = "word c1_gate c2_gate contribution_ratio"
# Each command over stored work, with the columns that are that work's own. None is all of them.
USING = {
    "similarity pairs.csv --model rated": "similarity predicted_rating",
    "similarity pairs.csv --model guided": "similarity predicted_rating",
    "similarity pairs.csv --model corpus": "similarity",
    "words words.csv --model guided": _OF_THE_GATE,
    "words words.csv --model corpus": _OF_THE_MODEL,
    "gates texts.csv --model guided": "word character gate_weight guide",
    "classify texts.csv --model topics": "predicted confidence",
    "ngrams --model topics": "topic ngram count contribution",
    "runs show topics --table confusion": None,
    "runs show topics --table errors": None,
    "runs show rated --table errors": None,
    "stimuli --load study/design.json --table lists": None,
    "stimuli --load four-way/design.json --table lists": None,
    "stimuli --load crossed/design.json --table lists": None,
    "stimuli --load own-norms/design.json --table lists": None,
    "stimuli --load own-norms/design.json": "set condition word familiarity",
}


def start(line, **options):
    command = [sys.executable, "-m", "sentrep_core", *shlex.split(line)]
    return subprocess.Popen(command, **options)


def sentrep(line):
    process = start(line, stdout=subprocess.PIPE, encoding="utf-8")
    out, _ = process.communicate()
    assert process.returncode == 0, line
    return out


def flags(command, path=""):
    found = {path: sorted(name for p in command.params for name in p.opts if name[0] == "-")}
    for name, inner in getattr(command, "commands", {}).items():
        found |= flags(inner, f"{path} {name}".strip())
    return found


def headings(output):
    """Of a command that prints a table. Others print a card, a config or nothing."""
    first = output.partition("\n")[0]
    return first.split(",") if re.fullmatch(r"[\w-]+(,[\w-]+)+", first) else []


def manual():
    """For each page: its commands in order, with their columns, and its Python examples."""
    pages = {}
    for page in sorted(RELEASE.glob("docs/*.md")):
        text = page.read_text("utf-8")
        shell = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
        lines = [line.removeprefix("sentrep ") for line in shell.splitlines()]
        programs = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
        if not lines and not programs:
            continue
        with TemporaryDirectory() as scratch:
            os.environ["SENTREP_HOME"] = f"{scratch}/home"
            os.chdir(shutil.copytree(RELEASE / "docs/examples", f"{scratch}/examples"))
            commands = [[line, headings(sentrep(line))] for line in lines]
            os.chdir(HERE)
        pages[page.name] = {"commands": commands, "programs": programs}
    return pages


def write_inputs():
    shutil.copytree(HERE / "inputs", ".", dirs_exist_ok=True)
    shutil.copytree(RELEASE / "docs/examples", "examples")
    texts = []
    for file in sorted(RELEASE.glob("sentrep_core/data/samples/*.tsv")):
        texts.extend(pd.read_csv(file, sep="\t").filter(regex="text|sentence").to_numpy().ravel())
    Path("corpus.txt").write_text("\n".join(texts * 5), "utf-8")
    words = sentrep_core.whole_lexicon()["word"].head(6000)
    made_up = np.random.default_rng(0).integers(1, 8, len(words))
    pd.DataFrame({"word": words, "familiarity": made_up}).to_csv("norms.csv", index=False)


def stop_midway(name, line):
    """Returns the vectors that the run gives once it has been resumed."""
    process = start(f"{line} --out {name}")
    status = Path(name, "status.json")
    while not (status.exists() and json.loads(status.read_bytes())["step"]):
        time.sleep(0.002)
    Path(name, "stop").touch()
    assert process.wait() == 130, f"{name} ended before it could be stopped"
    copy = shutil.copytree(name, "resumed")
    sentrep(f"{line.split()[0]} --resume {copy}")
    vectors = sentrep_core.load(copy).encode(TEXTS)
    shutil.rmtree(copy)
    return vectors


def own_columns(line, columns):
    table = pd.read_csv(io.StringIO(sentrep(line)), dtype=str, keep_default_na=False)
    return table[columns.split() if columns else list(table)].to_csv(index=False)


def record(out):
    out.mkdir()
    recorded = {
        "manual": manual(),
        "flags": flags(typer.main.get_command(app)),
        "configs": {preset: sentrep(f"train {preset} --show") for preset in all_presets()},
        "texts": TEXTS,
    }
    with TemporaryDirectory() as home, TemporaryDirectory() as scratch:
        os.environ["SENTREP_HOME"] = home
        os.chdir(scratch)
        write_inputs()
        for line in MAKING:
            sentrep(line)
        vectors = {name: stop_midway(name, line) for name, line in STOPPING.items()}
        for name in ("corpus", "rated", "guided", "topics"):
            vectors[name] = sentrep_core.load(name).encode(TEXTS)
        sentrep("encode texts.csv --out encoded.npy")
        recorded["stored"] = {line: own_columns(line, columns) for line, columns in USING.items()}
        np.savez_compressed(out / "vectors.npz", **vectors)
        shutil.make_archive(str(out / "stored"), "xztar", scratch)
        os.chdir(HERE)
    (out / "commands.json").write_text(json.dumps(recorded, ensure_ascii=False, indent=1), "utf-8")


if __name__ == "__main__":
    record(HERE / sys.argv[1])
