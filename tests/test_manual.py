"""The manual's commands run as they are written, where they need nothing but the examples."""

import re
import subprocess

import pytest

from support.workspace import CHECKOUT, GUID, on_path

BLOCK = re.compile(r"^```(sh|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks_of(page):
    return [
        (kind, text)
        for kind, text in BLOCK.findall(page.read_text())
        if re.search("examples/|haul eval", text) and "haul serve" not in text
    ]


def words_of(text):
    """Without what differs from run to run."""
    return re.sub(rf"{GUID}|\.\.\.|[\d.]+ m?s\b", "", text).split()


@pytest.mark.parametrize(
    "page", [*filter(blocks_of, sorted(CHECKOUT.glob("docs/*.md")))], ids=lambda page: page.stem
)
def test_a_page_is_right(tmp_path, page):
    (tmp_path / "examples").symlink_to(CHECKOUT / "examples")

    def run(script):
        return subprocess.run(
            ["sh", "-ec", script.replace("/tmp/", f"{tmp_path}/")],
            cwd=tmp_path,
            env=on_path(tmp_path),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    for kind, text in blocks_of(page):
        if kind == "sh":
            done = run(text)
            assert done.returncode == 0, done.stdout
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
            printed = iter(words_of(run(command).stdout.replace(f"{tmp_path}/", "/tmp/")))
            assert [word for word in words_of(shown) if word not in printed] == []
