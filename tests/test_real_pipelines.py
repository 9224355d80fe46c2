"""Real pipelines that work on files, run unchanged from the corpus beside the checkout."""

import csv
import json

import pytest

from support.activities import output_of
from support.corpus import GALLERY, disks, fixed, needs_corpus, play, set_modified

SETTINGS = {
    "ReadSettings_parameter": "FileServerReadSettings",
    "WriteSettings_parameter": "FileServerWriteSettings",
}
LOCATION = {
    "type": "FileServerLocation",
    "folderPath": "@dataset().folder",
    "fileName": "@dataset().file",
}
DECLARED = {"folder": {"type": "string"}, "file": {"type": "string", "defaultValue": ""}}

pytestmark = needs_corpus


def in_to_out(work):
    return disks(work, DataSourceConnection="in", DataDestinationConnection="out")


def folder_of(*parameters, last=""):
    return "/".join(f"@{{pipeline().parameters.{name}}}" for name in parameters) + last


def put_dated(work, days):
    """Files in `in/`, each of which holds its name and was last changed on its day."""
    for name, day in days.items():
        work.put({name: name})
        set_modified(work.source / name, day)


@pytest.mark.parametrize(
    ("factory", "pipeline", "parameter"),
    [("Azure-Player+azure.datafactory.tools+BigFactorySample2", "PL_Wait_Dynamic", "WaitInSec")]
    + [("mrpaulandrew+procfwk", f"Wait {number}", "WaitTime") for number in range(1, 11)],
)
def test_a_wait_takes_its_parameter(work, factory, pipeline, parameter):
    run = play(work, factory, pipeline, {parameter: 0}).expect(0)
    assert run.activity["input"] == {"waitTimeInSeconds": 0}


@pytest.mark.parametrize("pipeline", ["GenericDemoPipe", "incrediblepipeline"])
@pytest.mark.parametrize(("bound", "value"), [({}, "dev"), ({"environment": "ci"}, "ci")])
def test_a_global_parameter_is_read(work, pipeline, bound, value):
    run = play(work, "joe-plumb+mdw-azure-terraform", pipeline, globalParameters=bound).expect(0)
    assert run.output["value"].endswith(f": {value}")


def test_text_is_copied_within_a_lake(work):
    work.put({"in.csv": 'a,b\n1,"x,y"\n'}, "local/AzureDataLakeStorage1/raw")
    play(work, "joe-plumb+mdw-azure-terraform", "CopyPipelineEnv").expect(0)
    files = work.files("local/AzureDataLakeStorage1/raw")
    assert files["out.csv"] == files["in.csv"]


def test_files_land_under_the_date_of_the_run(work):
    work.put({"a.csv": "1", "deep/b.csv": "2", "c.txt": "3"}, "local/LS_DataLake/drop/new")
    parameters = {"sourcePath": "drop/new", "sinkPath": "school", "dateFilter": "2000-01-01"}
    factory = "microsoft+OpenEduAnalytics+framework"
    play(work, factory, "land_from_ls_datalake", parameters).expect(0)
    batch = "oea/dev/stage1/Transactional/school/snapshot_batch_data/rundate=2026-03-01 06:00:00"
    assert sorted(work.files(f"local/LS_DataLake/{batch}").values()) == [b"1", b"2"]


def test_files_are_moved(work):
    work.put({"top/new/a": "1", "top/new/b": "2", "top/new/deep/c": "3"})
    parameters = {
        "SourceStore_Location": "top",
        "SourceStore_Directory": "new",
        "DestinationStore_Location": "kept",
        "DestinationStore_Directory": "old",
    }
    source, sink = folder_of(*list(parameters)[:2]), folder_of(*list(parameters)[2:])
    template = SETTINGS | {
        "SourceStore_parameter": {"folder": source},
        "Copyactivity_input_parameter": {"folder": source, "file": "@item().name"},
        "Copyactivity_output_parameter": {"folder": sink, "file": "@item().name"},
    }
    for dataset in ["DataSource_Folder", "DataSource_File", "DataDestination"]:
        template[f"{dataset}_parameter"] = DECLARED
        template[f"{dataset}_StoreSettings_parameter"] = LOCATION
    bindings = {"linkedServices": in_to_out(work), "templateParameters": template}
    play(work, f"{GALLERY}/Move files", "MoveFiles", parameters, **bindings).expect(0)
    assert work.files() == {"kept/old/a": b"1", "kept/old/b": b"2"}
    assert work.files("in") == {"top/new/deep/c": b"3"}


def test_old_files_are_deleted_and_logged(work):
    old = {"a/b/old": "2026-01-30", "a/b/deep/old": "2020-01-01"}
    kept = {"a/b/new": "2026-01-31", "a/elsewhere": "2020-01-01"}
    put_dated(work, old | kept)
    name = "Delete files older than 30 days"
    folder = "@{dataset().FolderPath}/@{dataset().Directory}"
    play(
        work,
        f"{GALLERY}/{name}",
        name,
        {"SourceFolder": "a", "SourceDirectory": "b"},
        linkedServices=disks(
            work, LinkedService_for_Source_Dataset="in", LinkedService_for_Logging_Storage="out"
        ),
        templateParameters={
            "SourceStore_parameter": {"type": "FileServerLocation", "folderPath": folder},
            "SourceStore_Settings_parameter": "FileServerReadSettings",
        },
    ).expect(0)
    assert set(work.files("in")) == set(kept)
    (log,) = work.files().values()
    assert {row["Name"] for row in csv.DictReader(log.decode().splitlines())} == set(old)


def test_only_new_files_are_copied(work):
    days = {"before": "2019-01-31", "deep/first": "2019-02-01", "after": "2019-03-01"}
    put_dated(work, {f"sourcefolder/subfolder/{name}": day for name, day in days.items()})
    template = dict(SETTINGS)
    for end, side in [("Source", "Inputs"), ("Destination", "Outputs")]:
        template[f"{end}Store_location_parameter"] = LOCATION
        template[f"{end}Store_parameter_parameter"] = DECLARED
        folder = folder_of(f"FolderPath_{end}", f"Directory_{end}")
        template[f"Copy{side}_parameter_parameter"] = {"folder": folder}
    factory = f"{GALLERY}/Copy new files only by LastModifiedDate"
    bindings = {"linkedServices": in_to_out(work), "templateParameters": template}
    play(work, factory, "CopyNewFilesByLastModifiedDate", **bindings).expect(0)
    assert list(work.files()) == ["destinationfolder/subfolder/deep/first"]


def test_every_container_is_copied(work):
    work.put({f"box{number}/deep/file": str(number) for number in range(6)})
    source = ["SourceFileFolder", "SourceFileDirectory"]
    sink = ["DestinationFileFolder", "DestinationFileDirectory"]
    template = SETTINGS | {
        "SourceStore_parameter": {"folder": folder_of(*source)},
        "CopyActivity_inputs_parameter": {"folder": folder_of(*source, last="/@{item().name}")},
        "CopyActivity_outputs_parameter": {"folder": folder_of(*sink, last="/@{item().name}")},
        "SourceStore_location_parameter": LOCATION,
        "DestinationStore_location_parameter": LOCATION,
        "SourceFileStore_parameter": DECLARED,
        "SinkFileStore_parameter": DECLARED,
    }
    factory = f"{GALLERY}/Copy multiple files containers between File Stores"
    bindings = {"linkedServices": in_to_out(work), "templateParameters": template}
    play(work, factory, "CopyFilesfromMultipleContainers", **bindings).expect(0)
    assert work.files() == work.files("in")


def test_a_legacy_copy_takes_a_whole_store(work):
    work.put({"a": "1", "deep/b": "2"})
    factory = f"{GALLERY}/Copy data from HDFS to Azure Data Lake Store"
    pipeline = "CopyData_from_HDFS_to_AzureDataLakeStorage"
    play(work, factory, pipeline, linkedServices=in_to_out(work)).expect(0)
    assert work.files() == work.files("in")


def test_one_lake_is_copied_to_another(work):
    work.put({"a": "1", "deep/b": "2"}, 'in/"Dataverse Container Name"')
    name = "Copy Dataverse data from Multiple Data Lakes to a Single Data Lake"
    services = disks(work, AzureDataLakeStorage1="in", AzureDataLakeStorage2="out")
    play(work, f"{GALLERY}/{name}", name, linkedServices=services).expect(0)
    assert work.files('out/"Destination Container Name"') == {"a": b"1", "deep/b": b"2"}


def test_the_latest_file_is_found(work):
    names = ["1700000002-b.csv", "1700000003-c.csv", "1700000001-a.csv", "1700000009-z.json"]
    work.put(dict.fromkeys(names, ""), "in/box/new")
    run = play(
        work,
        f"{GALLERY}/Identify file with latest epoch as prefix",
        "FindLatestFileInAFolder",
        {"ContainerName": "box", "FolderPath": "new"},
        linkedServices=disks(work, BlobStorage="in"),
        activities=fixed({"WriteLatestValueToJSON": {"latest": "@variables('latestFileName')"}}),
    ).expect(0)
    assert output_of(run, "WriteLatestValueToJSON") == {"latest": "1700000003-c.csv"}


def test_the_days_json_files_are_landed(work):
    day = {"2026/03/01/a.json": '{"n": 1}', "2026/03/01/b.txt": "", "2026/02/28/c.json": "{}"}
    work.put(day, "local/ls_amazonS3/bucket1")
    play(work, "Avi-k-dua+azure-data-engineering-projects", "pl_ingest_s3_to_adls").expect(0)
    landed = work.files("local/ls_adls_account1/input/GM_Project/landing")
    assert {name: json.loads(text) for name, text in landed.items()} == {
        "2026/03/01/a.json": {"n": 1}
    }


def test_the_partitions_of_one_location_are_deleted(work):
    raw = "local/account2-WorkspaceDefaultStorage/data/raw/purpleair"
    file = "year=2026/month=3/day=1/measurements.parquet"
    work.put({f"232441/{file}": "", f"7/{file}": ""}, raw)
    factory = "microsoft+ftatoolkit-rest-analytics-quickstart"
    stand_ins = {"Reset Metadata": {"output": {}}}
    play(work, factory, "5_OpenAQ_Cleanup_Location", activities=stand_ins).expect(0)
    assert list(work.files(raw)) == [f"7/{file}"]
