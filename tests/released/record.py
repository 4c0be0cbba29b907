"""Store what the installed release gives, for every later version to be tested against.

Run it once for each release, with that release installed: python record.py COMMIT
"""

import json
import os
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
from sentrep_core import cli

HERE = Path(__file__).resolve().parent
COMMANDS = [
    "words words.csv",
    "similarity pairs.csv",
    "similarity pairs.csv --as-spaced",
    "similarity pairs.csv --model glyph-news",
    "classify texts.csv",
    "classify texts.csv --model glyph-news-pixels",
    "classify texts.csv --model glyph-news-simplified",
    "classify texts.csv --model glyph-news-traditional",
    "ngrams --n 3 --top 2",
    "ngrams texts.csv --by contribution",
    "evaluate pairs.csv",
    "evaluate texts.csv",
    "paraphrases translations.csv",
    "runs show glyph-news --table confusion",
    "runs compare glyph-news glyph-news-pixels",
]
_MIXED = "mixed --data sample-paraphrases --set vectors=vectors"
_GLYPH = "--data sample-topics --set kernels=4 --set sizes=2,3"
FINISHED = {
    "dan": f"{_MIXED} --set senses=2 --set compact=true",
    "lstm": f"{_MIXED} --set composition=lstm",
    "rnn": f"{_MIXED} --set composition=rnn",
    "published": f"glyph-published {_GLYPH} --set hidden=8 --set length=12",
    "pairs": "glyph-pairs --data sample-labelled-pairs --set kernels=4 --set sizes=2 "
    "--set hidden=8 --set whiten=false",
}
STOPPED = {
    "stopped-lstm": f"{_MIXED} --set composition=lstm",
    "stopped-rnn": f"{_MIXED} --set composition=rnn",
    "stopped-taught": f"{_MIXED} --set also_train=sample-rated --set teacher=teacher.safetensors",
    "stopped-glyph": f"glyph {_GLYPH} --set glyph_vectors=vectors --set glyph_layers=8,8 "
    "--set glyph_epochs=2 --set whiten=false",
}
TEXTS = ["孩子们在公园里玩耍", "我們去機場", "球队夺得冠军", "谢谢"]


def start(line, **options):
    return subprocess.Popen([sys.executable, "-m", "sentrep_core", *shlex.split(line)], **options)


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


def make_runs():
    samples = Path(sentrep_core.__file__).parent / "data" / "samples"
    texts = [
        text
        for file in sorted(samples.glob("*.tsv"))
        for text in pd.read_csv(file, sep="\t").filter(regex="text|sentence").to_numpy().ravel()
    ]
    Path("corpus.txt").write_text("\n".join(texts * 5), "utf-8")
    sentrep("pretrain corpus.txt --out vectors --set dimensions=8 --set min_count=1")
    sentrep("teach corpus.txt --each 60 --out teacher.safetensors")
    shared, vectors = "--set threads=1 --set device=cpu", {}
    for name, line in FINISHED.items():
        sentrep(f"train {line} {shared} --set epochs=2 --out {name}")
        vectors[name] = sentrep_core.load(name).encode(TEXTS)
    for name, line in STOPPED.items():
        process, history = start(f"train {line} {shared} --set epochs=6 --out {name}"), Path(name)
        history /= "metrics.jsonl"
        while not (history.exists() and "valid" in history.read_text("utf-8")):
            time.sleep(0.002)
        Path(name, "stop").touch()
        assert process.wait() == 130, f"{name} ended before it could be stopped"
        sentrep(f"train --resume {shutil.copytree(name, f'resumed/{name}')}")
        vectors[name] = sentrep_core.load(f"resumed/{name}").encode(TEXTS)
    shutil.rmtree("resumed")
    Path("corpus.txt").unlink()
    return vectors


def record(out):
    out.mkdir()
    with TemporaryDirectory() as home, TemporaryDirectory() as scratch:
        os.environ["SENTREP_HOME"] = home
        os.chdir(HERE / "inputs")
        presets = sentrep_core.config.PRESETS
        stored = {
            "outputs": {line: sentrep(line) for line in COMMANDS},
            "flags": flags(typer.main.get_command(cli.app)),
            "configs": {preset: sentrep(f"train {preset} --show") for preset in presets},
            "texts": TEXTS,
        }
        (out / "commands.json").write_text(
            json.dumps(stored, ensure_ascii=False, indent=1), "utf-8"
        )
        shipped = pd.read_csv(start("runs", stdout=subprocess.PIPE).stdout)["name"]
        os.chdir(scratch)
        vectors = make_runs() | {name: sentrep_core.load(name).encode(TEXTS) for name in shipped}
        np.savez_compressed(out / "vectors.npz", **vectors)
        shutil.make_archive(str(out / "stored"), "xztar", scratch)
        os.chdir(HERE)


if __name__ == "__main__":
    record(HERE / sys.argv[1])
