"""Real factories, run unchanged from the corpus beside the checkout."""

import json
import os
from datetime import datetime

import pytest

from support.workspace import CHECKOUT

CORPUS = CHECKOUT.parent / "shared/corpus"
GALLERY = "Azure+Azure-DataFactory+templates"
GO_FAST = "microsoft+azure-data-services-go-fast-codebase"
NOW = "2026-03-01T06:00:00Z"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"{CORPUS} is absent")


def play(work, factory, pipeline, parameters=None, environment=None, **bindings):
    """Runs under `--local local`. The keywords are the sections of a bindings file."""
    (work.root / "bindings.json").write_text(json.dumps(bindings))
    arguments = ["--json", "--local", "local", "--bindings", "bindings.json", "--now", NOW]
    for name, value in (parameters or {}).items():
        arguments += ["-p", f"{name}={value if isinstance(value, str) else json.dumps(value)}"]
    return work.haul("run", CORPUS / factory, pipeline, *arguments, environment=environment)


def disks(work, **folders):
    """Bindings of linked services to folders of the workspace."""
    return {
        name: {"type": "FileServer", "typeProperties": {"host": str(work.root / folder)}}
        for name, folder in folders.items()
    }


def fixed(outputs):
    """Stand-ins, from an output for each activity."""
    return {name: {"output": output} for name, output in outputs.items()}


def set_modified(path, day):
    time = datetime.fromisoformat(f"{day}T00:00:00Z").timestamp()
    os.utime(path, (time, time))
