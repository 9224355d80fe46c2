"""Layouts of definitions: folders, ARM exports and the legacy dataset model."""

import json

import pytest

from support import duck
from support.activities import declared, execute, set_variable, wait
from support.factory import BINARY, PARQUET, Factory, reference


def saying(text):
    return {"activities": [set_variable("A", "v", text)], "variables": declared(v="String")}


def resource(name, properties, kind="pipelines"):
    return {
        "name": f"[concat(parameters('factoryName'), '/{name}')]",
        "type": f"Microsoft.DataFactory/factories/{kind}",
        "properties": properties,
    }


def template(*resources, **parameters):
    declarations = {"factoryName": {"type": "string"}} | declared(**parameters)
    return {"parameters": declarations, "resources": list(resources)}


def values(**given):
    return {"parameters": {name: {"value": value} for name, value in given.items()}}


def put(work, files):
    work.put({name: json.dumps(content) for name, content in files.items()}, "factory")


def said(work, *arguments, factory="factory"):
    return work.haul("run", factory, "--json", *arguments).expect(0).output["value"]


@pytest.mark.parametrize(
    "path", ["pipeline/x.json", "Pipelines/sub/x.JSON", "x.json", "adf/pipeline/x.json"]
)
def test_a_pipeline_is_found(work, path):
    put(work, {path: {"name": "Main", "properties": saying("here")}})
    assert said(work, "main") == "here"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(work, encoding):
    text = json.dumps({"name": "Main", "properties": saying("é李")}, ensure_ascii=False)
    work.put({"pipeline/Main.json": text.encode(encoding)}, "factory")
    assert said(work) == "é李"


def test_a_broken_file_stops_only_the_pipelines_that_need_it(work):
    factory = Factory(wait("A"))
    factory.add_pipeline("Caller", execute("Call", "Broken"))
    work.put({"pipeline/Broken.json": "{,", "dataset/Bad.json": ""}, "factory")
    work.play(factory).expect(0)
    work.run("Caller").expect(2, "Broken.json", "line 1")


@pytest.mark.parametrize("factory", ["factory", "factory/ARMTemplateForFactory.json"])
def test_an_export_takes_its_parameter_file(work, factory):
    text = "[concat(parameters('a'), parameters('b'), variables('c'), '@{pipeline().DataFactory}')]"
    export = template(resource("Main", saying(text)), a=("string", "1"), b=("string", "2"))
    files = {
        "ARMTemplateForFactory.json": export | {"variables": {"c": "[parameters('a')]"}},
        "ARMTemplateParametersForFactory.json": values(a="A", factoryName="prod"),
    }
    put(work, files)
    assert said(work, factory=factory) == "A2Aprod"


@pytest.mark.parametrize("text", ["[[dbo].[Orders]", "[dbo].[Orders]"])
def test_brackets_that_are_no_expression(work, text):
    put(work, {"t.json": template(resource("Main", saying(text)))})
    assert said(work) == "[dbo].[Orders]"


def test_a_template_parameter_without_a_value(work):
    needy = resource("Needy", saying("[parameters('x')]"))
    put(work, {"t.json": template(needy, resource("Other", saying("fine")), x="string")})
    assert said(work, "Other") == "fine"
    work.run("Needy").expect(2, 'no value for "x"')
    put(work, {"haul.json": {"templateParameters": {"x": "bound"}}})
    assert said(work, "Needy") == "bound"


def test_a_variable_that_refers_to_itself(work):
    looping = {"variables": {"v": "[concat(variables('v'), variables('v'))]"}}
    put(work, {"t.json": template(resource("Main", saying("[variables('v')]"))) | looping})
    work.run().expect(2, "refers to itself")


def test_linked_templates(work):
    def link(number):
        uri = f"[concat(parameters('uri'), '/ArmTemplate_{number}.json', parameters('token'))]"
        properties = {"templateLink": {"uri": uri}} | values(x="[parameters('x')]")
        return {"type": "Microsoft.Resources/deployments", "properties": properties}

    globals_ = resource("default", {"g": {"value": "[parameters('x')]"}}, "globalparameters")
    main = resource("Main", saying("@pipeline().globalParameters.g"))
    files = {
        "ArmTemplate_master.json": template(link(0), link(1), x="string"),
        "ArmTemplateParameters_master.json": values(x="passed on"),
        "ArmTemplate_0.json": template(globals_, x=("string", "default")),
        "ArmTemplate_1.json": template(main),
    }
    put(work, files)
    assert said(work) == "passed on"


def test_factories_side_by_side_keep_their_own_names(work):
    for name in ("One", "Two"):
        own = template(resource(name, {"activities": [execute("Call", "Shared")]}))
        own["resources"].append(resource("Shared", saying(name)))
        put(work, {f"{name}/t.json": own})
    child = work.run("Two").expect(0).output["pipelineRunId"]
    assert work.haul("runs", child, "--json").output["value"] == "Two"
    work.run("Shared").expect(2, "several pipelines")


def legacy(work, source, sink, **settings):
    factory = Factory()
    factory.add_copy(BINARY, sink if "type" in sink else BINARY, **settings)
    ends = factory.activities[0]["typeProperties"]
    for name, role, properties in (("LoadSource", "source", source), ("LoadSink", "sink", sink)):
        if "type" not in properties:
            ends[role]["type"] = f"FileSystem{role.title()}"
            factory.datasets[name] = {
                "type": "FileShare",
                "linkedServiceName": reference("Files", "LinkedService"),
                "typeProperties": properties,
            }
    return work.play(factory)


def test_legacy_datasets_without_a_format_copy_bytes(work):
    work.put({"a.bin": "a", "b.txt": "b", "sub/c.bin": "c"})
    source = {"folderPath": "in", "fileName": "*.bin"}
    legacy(work, source, {"folderPath": "out"}, validateDataConsistency=True).expect(0)
    assert work.files() == {"a.bin": b"a", "sub/c.bin": b"c"}


def test_legacy_text_has_its_own_defaults(work):
    work.put({"a.csv": 'title\na;b\n"x;\\N\nNULL;\n'})
    text = {"type": "TextFormat", "columnDelimiter": ";", "firstRowAsHeader": True}
    legacy(work, {"folderPath": "in", "format": text | {"skipLineCount": 1}}, PARQUET).expect(0)
    assert duck.rows_of(work.sink / "a.parquet") == [['"x', None], [None, None]]


def test_a_legacy_property_that_haul_lacks_is_refused(work):
    source = {"folderPath": "in/{Year}", "partitionedBy": [{"name": "Year"}]}
    legacy(work, source, {"folderPath": "out"}).expect(2, "partitionedBy")
