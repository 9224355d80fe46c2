"""haul.json, stand-ins for activities, and the JUnit report."""

import json
import sys
from xml.etree import ElementTree

import pytest

from support.activities import activity, declared, fail, output_of, runs_of, set_variable, wait
from support.factory import BINARY, Factory

ECHO = "import json, sys; print(json.dumps({'got': json.load(sys.stdin), 'word': sys.argv[1]}))"


def notebook(stand_in, key="Train", **more):
    step = activity("Train", "DatabricksNotebook", notebookPath="/@{add(1, 2)}", **more)
    factory = Factory(step, variables=declared(v="String"))
    factory.bindings = {"activities": {key: stand_in}}
    return factory


def test_a_binding_patches_a_service_and_outranks_local(work):
    work.put({"a": "x"}, "other/in")
    factory = Factory()
    factory.add_copy(BINARY, BINARY)
    factory.bindings = {"linkedServices": {"files": {"typeProperties": {"host": "../other"}}}}
    work.play(factory, "--local", "unused").expect(0)
    assert work.files("other/out") == {"a": b"x"}


def test_a_folder_replaces_a_blob_store(work):
    work.put({"a": "x"}, "disk/raw/in")
    factory = Factory()
    factory.service = {"type": "AzureBlobStorage", "typeProperties": {}}
    in_container = BINARY | {"location": {"container": "raw"}}
    factory.add_copy(in_container, in_container)
    disk = {"type": "FileServer", "typeProperties": {"host": "../disk"}}
    (work.root / "ci.json").write_text(json.dumps({"linkedServices": {"Files": disk}}))
    work.play(factory, "--bindings", "ci.json").expect(0)
    assert work.files("disk/raw/out") == {"a": b"x"}


def test_a_type_alone_leaves_the_place_to_local(work):
    work.put({"a": "x"}, "local/Files/in")
    factory = Factory()
    factory.add_copy(BINARY, BINARY)
    factory.bindings = {"linkedServices": {"Files": {"type": "FileServer"}}}
    work.play(factory, "--local", "local").expect(0)
    assert work.files("local/Files/out") == {"a": b"x"}


def test_local_is_not_advised_for_a_bound_store(work):
    factory = Factory()
    in_container = BINARY | {"location": {"type": None, "container": "raw"}}
    factory.add_copy(in_container, in_container)
    bound = {"type": "AzureBlobStorage", "typeProperties": {}}
    factory.bindings = {"linkedServices": {"Files": bound}}
    run = work.play(factory, "--local", "local").expect(2, "it has no connectionString")
    assert "--local" not in run.stderr


def test_a_binding_sets_a_global_parameter(work):
    step = set_variable(
        "A", "v", "@{pipeline().globalParameters.a}@{pipeline().globalParameters.b}"
    )
    own = {name: {"type": "string", "value": "own"} for name in "ab"}
    text = json.dumps({"name": "F", "properties": {"globalParameters": own}})
    work.put({"factory/F.json": text}, "factory")
    factory = Factory(step, variables=declared(v="String"))
    factory.bindings = {"globalParameters": {"a": "bound"}}
    assert work.play(factory).expect(0).output["value"] == "boundown"


@pytest.mark.parametrize(
    ("bindings", "fragment"),
    [
        ({"linkedServices": {"Fiels": {"typeProperties": {}}}}, 'Did you mean "Files"'),
        ({"linkedServices": {"Files": {}}}, "typeProperties"),
        ({"linkedService": {}}, 'Did you mean "linkedServices"'),
        ({"activities": {"Pasue": {"output": {}}}}, 'Did you mean "Pause"'),
        ({"activities": {"Pause": {"command": "ls -l"}}}, "must be an array"),
        ({"version": 2}, "later version"),
    ],
)
def test_bad_bindings_are_refused(work, bindings, fragment):
    factory = Factory(wait("Pause"))
    factory.bindings = bindings
    work.play(factory).expect(2, "haul.json", fragment)


def test_a_fixed_output_stands_in(work):
    factory = notebook({"output": {"runOutput": "@{pipeline().Pipeline}"}}, "Main/Train")
    factory.activities.append(
        set_variable("A", "v", "@activity('Train').output.runOutput", "Train")
    )
    run = work.play(factory).expect(0)
    assert output_of(run, "A")["value"] == "Main"
    assert runs_of(run, "Train")[0]["haul"] == {"standIn": "output"}


def test_a_command_gets_the_input_and_its_arguments_as_they_are(work):
    run = work.play(notebook({"command": [sys.executable, "-c", ECHO, "$(echo x); *"]})).expect(0)
    assert run.output == {"got": {"notebookPath": "/3"}, "word": "$(echo x); *"}


@pytest.mark.parametrize(
    ("command", "fragment"),
    [
        (["sh", "-c", "echo no cluster >&2; exit 3"], "status 3: no cluster"),
        (["./absent"], "cannot start it"),
        (["sleep", "600"], "ran out of time"),
    ],
)
def test_a_command_that_fails(work, command, fragment):
    work.play(notebook({"command": command}, policy={"timeout": "0.00:00:02"})).expect(1, fragment)


def test_junit_has_a_case_for_each_activity(work):
    message = 'a <b> & "c"\n\x01'
    factory = Factory(wait("First"), fail("Boom", "First", message), wait("Last", 0, "Boom"))
    work.play(factory, "--junit", "reports/run.xml").expect(1)
    (suite,) = ElementTree.parse(work.root / "reports/run.xml").getroot()
    assert suite.attrib == {"name": "Main", "tests": "3", "failures": "1", "skipped": "1"}
    verdicts = {
        case.get("name"): [(each.tag, each.get("message")) for each in case] for case in suite
    }
    assert verdicts == {
        "First": [],
        "Boom": [("failure", message.replace("\x01", "?"))],
        "Last": [("skipped", None)],
    }


def test_junit_reports_a_refusal(work):
    work.play(Factory(wait("A", 0, "A")), "--junit", "run.xml").expect(2)
    assert "itself" in ElementTree.parse(work.root / "run.xml").find(".//failure").get("message")
