"""The cases in tests/tsql, which blank lines part.

Each has a comment that names it, and a script. Then lines that start with `>` are the rows of all
its results; or one that starts with `!` says that it fails, and may give some of the message.
"""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Case:
    name: str
    script: str
    rows: list[str]
    failure: str | None


def every_case():
    for path in sorted((Path(__file__).parents[1] / "tsql").glob("*.sql")):
        for block in path.read_text().split("\n\n"):
            name, *lines = block.splitlines()
            yield Case(
                name=name.strip("- ."),
                script="\n".join(line for line in lines if line[0] not in ">!"),
                rows=[line[2:] for line in lines if line[0] == ">"],
                failure=next((line[2:] for line in lines if line[0] == "!"), None),
            )
