"""What is installed beside the program agrees with it."""

import json
import re
import shutil
import subprocess

import pytest

from support.workspace import CHECKOUT, on_path


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("r", "run runs rerun"), ("w", ""), ("run --l", "--local --live"), ("run fac", "")],
)
def test_bash_completes_commands_and_options(tmp_path, typed, offered):
    script = f"""source "$0"; COMP_WORDS=(haul {typed}); COMP_CWORD={len(typed.split())}
                 _haul; echo "${{COMPREPLY[*]}}" """
    command = ["bash", "-c", script, CHECKOUT / "packaging/completions/haul.bash"]
    assert subprocess.check_output(command, env=on_path(tmp_path), text=True).strip() == offered


def test_the_schema_has_the_sections_that_haul_takes(work):
    schema = json.loads((CHECKOUT / "docs/haul.schema.json").read_text())["properties"]
    manual = (CHECKOUT / "docs/running.md").read_text().split("## Bindings")[1].split("\n## ")[0]
    described = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", manual, re.MULTILINE)))
    assert {*schema} == {*described, "$schema", "version"}
    (work.root / "all.json").write_text(json.dumps(dict.fromkeys(described, {})))
    work.haul(
        "check", CHECKOUT / "examples/orders", "--local", ".", "--bindings", "all.json"
    ).expect(0)


def test_the_recipe_for_a_pull_request(tmp_path):
    recipe = (CHECKOUT / "docs/installing.md").read_text().split("```sh")[-1].split("```")[0]
    shutil.copytree(CHECKOUT / "examples/orders", tmp_path / "factory")
    shutil.copytree(CHECKOUT / "examples/data", tmp_path / "test-data")
    subprocess.run(["sh", "-ec", recipe], cwd=tmp_path, env=on_path(tmp_path), check=True)
    assert "<testcase" in (tmp_path / "report.xml").read_text()
