"""Real pipelines that call web services, run unchanged against a server on loopback."""

import openpyxl
import pytest

from support.activities import output_of, runs_of, statuses
from support.corpus import GALLERY, GO_FAST, disks, fixed, needs_corpus, play
from support.web import assert_hidden, serve

MASKING = "/masking/api/v5.1.11"
DISCOVERY = f"{GALLERY}/Sensitive Data Discovery with Delphix - Legacy"
HEALTH_TEXT = (
    f"{GALLERY}/Transform unstructured health text to FHIR R4 format and write to ADLS Gen2"
)
AUDIENCES = "127_0_0_1 STORAGE_AZURE_COM DEV_AZURESYNAPSE_NET MANAGEMENT_AZURE_COM VAULT_AZURE_NET"
TOKENS = {f"HAUL_TOKEN_{host}": "made-up-token" for host in AUDIENCES.split()}

pytestmark = needs_corpus
server = pytest.fixture(serve)


def play_template(work, name, parameters):
    """For a template of the gallery that is named as its main pipeline is."""
    return play(work, f"{GALLERY}/{name}", name, parameters, TOKENS)


def function_app(server, name):
    return {name: {"typeProperties": {"functionAppUrl": server.url, "functionKey": "made-up-key"}}}


def calls(server):
    return [f"{each.method} {each.target.partition('?')[0]}" for each in server.received]


def sent(server, method):
    return [each for each in server.received if each.method == method]


def test_an_email_is_sent(work, server):
    names = ["Recipients", "CcRecipients", "BccRecipients", "Subject", "Body", "Importance"]
    services = function_app(server, "FrameworkFunctions")
    parameters = {name: name.lower() for name in names}
    play(work, "mrpaulandrew+procfwk", "Email Sender", parameters, linkedServices=services).expect(
        0
    )
    assert calls(server) == ["POST /api/SendEmail"]
    assert server.received[0].json == {f"email{name}": name.lower() for name in names}


def test_a_function_gets_template_parameters_as_headers(work, server):
    template = {"CDMUTIL_functionAppUrl": server.url, "CDMUTIL_functionKey": "made-up-key"}
    template |= {"TenantId": "tenant", "Container": "box", "RootFolder": "top"}
    factory = "microsoft+Dynamics-365-FastTrack-Implementation-Assets+SQLToADLSFullExport"
    run = play(work, factory, "CreateView", templateParameters=template).expect(0)
    (request,) = server.received
    assert request.headers["RootFolder"] == "/box/top/"
    assert request.headers["x-functions-key"] == "made-up-key"
    assert_hidden(work, run, "made-up-key")


@pytest.mark.parametrize("method", ["Put", "Post"])
def test_a_switch_picks_the_method(work, server, method):
    parameters = {"Body": '{"n": 1}', "FunctionName": "Note", "Method": method}
    services = function_app(server, "AzureFunctionAdsGoFastDataLakeAccelFunApp")
    play(work, GO_FAST, "AZ_Function_Generic", parameters, linkedServices=services).expect(0)
    assert calls(server) == [f"{method.upper()} /api/Note"]
    assert server.received[0].json == {"n": 1}


def copy_task(work, server, pipeline, source, target):
    """Returns the run, and the statuses that it logged."""
    place = {"StorageAccountName": "account", "StorageAccountContainer": "box"}
    place |= {"DataFileName": "a.bin", "Recursively": False, "DeleteAfterCompletion": False}
    share = {"Host": "host", "UserId": "me", "PasswordKeyVaultSecretName": "word"}
    share |= {"Directory": "box/new", "File": "a.bin"}
    task = {
        "TaskInstanceId": 1,
        "ExecutionUid": 2,
        "DegreeOfCopyParallelism": 1,
        "KeyVaultBaseUrl": server.url,
        "Source": place | share | {"Type": source, "RelativePath": "new"},
        "Target": place | {"Type": target, "RelativePath": "/done/"},
    }
    stores = ["GenericBlobStorage_IRA", "GenericAzureDataLakeStorage_IRA", "GenericFileServer_IRA"]
    services = disks(work, **dict.fromkeys(stores, "in"))
    services |= function_app(server, "AzureFunctionAdsGoFastDataLakeAccelFunApp")
    run = play(work, GO_FAST, pipeline, {"TaskObject": task}, linkedServices=services)
    return run, sorted(request.json["Status"] for request in server.received)


@pytest.mark.parametrize("source", ["Azure Blob", "ADLS"])
@pytest.mark.parametrize("target", ["Azure Blob", "ADLS"])
def test_a_task_copies_and_logs(work, server, source, target):
    work.put({"box/new/a.bin": "1", "box/new/b.bin": "2"})
    run, logged = copy_task(work, server, "AZ_Storage_Binary_AZ_Storage_Binary_IRA", source, target)
    run.expect(0)
    assert work.files("in/box/done") == {"a.bin": b"1"}
    assert logged == ["Complete", "Started"]


@pytest.mark.parametrize("target", ["Azure Blob", "ADLS"])
def test_a_task_moves_its_file(work, server, target):
    work.put({"box/new/a.bin": "1"})
    run, logged = copy_task(work, server, "GEN_File_Binary_AZ_Storage_Binary_IRA", "File", target)
    assert work.files("in") == {"box/done/a.bin": b"1"}
    # Its last step reads a count of rows, which ADF too leaves out for a copy of bytes.
    run.expect(1, 'no property "rowsCopied"')
    assert logged == ["Started"]


@pytest.mark.parametrize(
    ("check", "creation"), [({"output": {}}, "Skipped"), ({"command": ["false"]}, "Succeeded")]
)
def test_a_table_is_created_only_if_it_is_absent(work, check, creation):
    stand_ins = {"Check table exists": check, "Create Metadata Table": {"output": {}}}
    factory = "microsoft+ftatoolkit-rest-analytics-quickstart"
    run = play(work, factory, "1_OpenAQ_Set_Up_Metadata", activities=stand_ins).expect(0)
    assert statuses(run)["Create Metadata Table"] == creation


@pytest.mark.parametrize(("status", "exit_status"), [("Succeeded", 0), ("Failed", 1)])
def test_a_synapse_pipeline_is_polled(work, server, status, exit_status):
    server.answer("/pipelines/Nightly/createRun", {"runId": "r1"})
    server.answer("/pipelineruns/r1", {"status": "InProgress"})
    server.answer("/pipelineruns/r1", {"status": status, "message": "no cluster"})
    run = play(
        work,
        f"{GALLERY}/Call Synapse pipeline with a notebook activity",
        "PL_ExecuteSynapseNotebook",
        {"SynapseEndpoint": server.url, "PLName": "Nightly"},
        TOKENS,
        activities=fixed({"Delay 30s": {}}),
    ).expect(exit_status)
    assert calls(server) == ["POST /pipelines/Nightly/createRun", *["GET /pipelineruns/r1"] * 2]
    assert run.json["message"].endswith("no cluster") == (status == "Failed")


@pytest.mark.parametrize(("state", "exit_status"), [("success", 0), ("dead", 1)])
def test_a_spark_batch_is_polled(work, server, state, exit_status):
    batches = "/livyApi/versions/2019-11-01-preview/sparkPools/pool/batches"
    server.answer(batches, {"id": 4})
    server.answer(f"{batches}/4", {"state": "running"})
    server.answer(f"{batches}/4", {"state": state, "log": ["one", "two"]})
    name = "RunSynapseWebActivityPipeline"
    parameters = {"SynapseEndpoint": server.url, "SparkPoolName": "pool"}
    stand_ins = fixed({"Delay 30s": {}})
    run = play(work, f"{GALLERY}/{name}", name, parameters, TOKENS, activities=stand_ins)
    assert run.expect(exit_status).json["message"].endswith("one,two") == (state == "dead")
    assert calls(server) == [f"POST {batches}", *[f"GET {batches}/4"] * 2]


@pytest.mark.parametrize(("result", "exit_status"), [("SUCCESS", 0), ("FAILED", 1)])
@pytest.mark.parametrize(
    ("name", "own_steps"),
    [
        ("Databricks - Run Serverless Notebook", ["Execute Jobs API", "Get Job Output"]),
        ("Databricks - Trigger Workflow", ["Execute Workflow Run API"]),
    ],
)
def test_a_databricks_job_is_awaited(work, name, own_steps, result, exit_status):
    job = {"run_page_url": "page", "notebook_output": {"result": "42"}}
    job["state"] = {"life_cycle_state": "TERMINATED", "result_state": result}
    stand_ins = fixed(dict.fromkeys([*own_steps, "Check Job Run API", "Get Job Run URL"], job))
    run = play(work, f"{GALLERY}/{name}", name, {"ADFWaitSeconds": 0}, activities=stand_ins)
    assert output_of(run.expect(exit_status), "Set Job Status")["value"] == result
    assert output_of(run, "Set Run Page URL")["value"] == {"jobRunURL": "page"}


def test_a_runtime_is_started_and_stopped(work, server):
    play(
        work,
        f"{GALLERY}/Schedule Azure-SSIS Integration Runtime to execute SSIS packages",
        "ScheduleAzure-SSISIntegrationRuntime",
        environment=TOKENS,
        templateParameters={
            f"ssisIR{verb}Url": f"{server.url}/{verb}" for verb in ["Start", "Stop"]
        },
        activities=fixed({"Execute SSIS Package": {}}),
    ).expect(0)
    assert calls(server) == ["POST /Start", "POST /Stop"]
    assert server.received[0].headers["Authorization"] == "Bearer made-up-token"


def test_a_channel_is_notified(work, server):
    name = "Send notification to a channel in Microsoft Teams"
    parameters = {"teamsWebhookUrl": server.url, "activityMessage": "disk full"}
    play(work, f"{GALLERY}/{name}", f"{name}1", parameters).expect(0)
    (request,) = server.received
    assert "disk full" in [fact["value"] for fact in request.json["sections"][0]["facts"]]


def serve_patients(server):
    """Two pages of them. Returns the resources, and the parameters that lead to them."""
    patients = [{"resourceType": "Patient", "id": f"p{number}"} for number in range(3)]
    for path, relation, page in [("/Patient", "next", patients[:2]), ("/2", "self", patients[2:])]:
        link = {"relation": relation, "url": f"{server.url}/2"}
        server.answer(path, {"link": [link], "entry": [{"resource": each} for each in page]})
    return patients, {"sourceFhirService": f"{server.url}/", "fhirResourceType": "Patient"}


def test_pages_of_resources_go_to_a_lake(work, server):
    patients, parameters = serve_patients(server)
    parameters |= {"targetDataLake": server.url, "targetDataLakeFolder": "box"}
    play_template(work, "Copy data from Azure FHIR service to ADLS Gen2", parameters).expect(0)
    stored = {each.target: each.json for each in sent(server, "PUT")}
    assert stored == {f"/box/Patient/{each['id']}": each for each in patients}


def test_pages_of_resources_go_to_another_service(work, server):
    patients, parameters = serve_patients(server)
    parameters["targetFhirService"] = f"{server.url}/target"
    name = "Copy data from Azure FHIR service to Azure FHIR service"
    play_template(work, name, parameters).expect(0)
    bundles = [[entry["resource"] for entry in each.json["entry"]] for each in sent(server, "POST")]
    assert bundles == [patients[:2], patients[2:]]


def test_a_message_is_converted(work, server):
    server.answer("/new/note", "MSH|one")
    server.answer("/$convert-data", {"converted": True})
    parameters = {"inputStorageAccount": server.url, "outputStorageAccount": server.url}
    parameters |= {"inputStorageFolder": "new", "outputStorageFolder": "done"}
    parameters |= {"inputStorageFile": "note", "fhirService": f"{server.url}/", "rootTemplate": "r"}
    name = "Transform HL7v2 health data to FHIR R4 format and write to ADLS Gen2"
    play_template(work, name, parameters).expect(0)
    _, conversion, stored = server.received
    assert conversion.json["parameter"][0]["valueString"] == "MSH|one"
    assert stored.target.startswith("/done/note_2026-03-01")
    assert stored.json["converted"]


def test_text_is_analysed(work, server):
    job = {"Operation-Location": f"{server.url}/job"}
    server.answer("/language/analyze-text/jobs", status=202, headers=job)
    items = [{"results": {"documents": [{"fhirBundle": {"n": 1}}, {"fhirBundle": {"n": 2}}]}}]
    server.answer("/job", {"tasks": {"completed": 0, "total": 1}})
    server.answer("/job", {"tasks": {"completed": 1, "total": 1, "items": items}})
    parameters = {"cognitiveServiceUrl": server.url, "ocpApimSubscriptionKey": "made-up-key"}
    parameters["inputData"] = ["one", "two"]
    run = play(work, HEALTH_TEXT, "Analyze Unstructured Health Data", parameters).expect(0)
    documents = server.received[0].json["analysisInput"]["documents"]
    assert [each["text"] for each in documents] == ["one", "two"]
    assert run.output["value"]["fhirBundlesOutput"] == [{"n": 1}, {"n": 2}]


def test_a_blob_is_read_and_written(work, server):
    server.answer("/box/note", "old")
    blob = {"storageAccount": server.url, "storageFolder": "box", "storageFile": "note"}
    run = play(work, HEALTH_TEXT, "Read from ADLS Gen2 or Blob Storage", blob, TOKENS).expect(0)
    assert run.output["value"] == {"blobData": "old"}
    blob["fileContent"] = "new"
    play(work, HEALTH_TEXT, "Write to ADLS Gen2 or Blob Storage", blob, TOKENS).expect(0)
    assert [(each.target, each.body) for each in sent(server, "PUT")] == [("/box/note", b"new")]


def test_files_are_anonymised(work, server):
    work.put({"box/a.txt": "I am Ann\n", "box/deep/b.txt": "not read\n"})
    server.answer("/analyze", [{"start": 5}])
    server.answer("/anonymize", {"text": "I am nobody"})
    upload = {"text": "@activity('PresidioAnonymize').output.text"}
    run = play(
        work,
        f"{GALLERY}/Data Anonymization with Presidio as an HTTP service",
        "Data anonymization with Presidio as an HTTP service",
        {"SourceStore_Location": "box", "Analyzer_Url": server.url, "Anonymizer_Url": server.url},
        linkedServices=disks(work, presidiosource="in"),
        activities=fixed({"GetSASToken": {}, "UploadBlob": upload}),
    ).expect(0)
    analysis, anonymising = server.received
    assert analysis.json["text"] == "I am Ann"
    assert anonymising.json["analyzer_results"] == [{"start": 5}]
    assert [each["output"] for each in runs_of(run, "UploadBlob")] == [{"text": "I am nobody"}]


def engine(server):
    return {"MaskingEngineIP": server.url.removeprefix("http://"), "AuthKey": "made-up-key"}


@pytest.mark.parametrize(("status", "exit_status"), [("SUCCEEDED", 0), ("FAILED", 1)])
def test_a_masking_job_is_polled(work, server, status, exit_status):
    server.answer(f"{MASKING}/executions", {"executionId": 9})
    server.answer(f"{MASKING}/executions/9", {"status": "RUNNING"})
    server.answer(f"{MASKING}/executions/9", {"status": status, "jobId": 3})
    factory = f"{GALLERY}/Data Masking with Delphix - Legacy"
    run = play(work, factory, "Invoke atomic masking job", engine(server) | {"job": "3"})
    polls = runs_of(run.expect(exit_status), "Status Polling")
    assert [each["output"]["value"] for each in polls] == ["RUNNING", status]
    assert server.received[0].json == {"jobId": 3}


def test_only_older_file_formats_are_cleaned(work, server):
    names = ["orders_run1", "orders_run2", "people_run1"]
    formats = [{"fileFormatName": name, "fileFormatId": i} for i, name in enumerate(names)]
    server.answer(f"{MASKING}/file-formats", {"responseList": formats})
    parameters = engine(server) | {"FilenameToClean": "orders", "PipelineRunId": "run2"}
    play(work, DISCOVERY, "Clean File Formats", parameters).expect(0)
    assert calls(server)[1:] == [f"DELETE {MASKING}/file-formats/0"]


def test_connectors_and_rulesets_are_set_up(work, server):
    made = {"mountId": 1, "applicationId": 2, "environmentId": 3, "fileConnectorId": 4}
    for kind in ["mount-filesystem", "applications", "environments", "file-connectors"]:
        server.answer(f"{MASKING}/{kind}", made)
    server.answer(f"{MASKING}/file-rulesets", {"responseList": [{"rulesetName": "other"}]})
    server.answer("/user", {"value": "made-up-user"})
    server.answer("/word", {"value": "made-up-word"})
    names = ["FileShareMountPointName", "FileShareUrl", "FileShareName", "ApplicationName"]
    for kind in ["Environment", "Connector", "Ruleset"]:
        names += [f"Source{kind}Name", f"Target{kind}Name"]
    parameters = engine(server) | {name: name.lower() for name in [*names, "RootFolder"]}
    parameters["FileShareUserName"] = f"{server.url}/user"
    parameters["FileSharePassword"] = f"{server.url}/word"
    play(work, DISCOVERY, "Setup Source Connector and Ruleset", parameters, TOKENS).expect(0)
    mount, *others = (each.json for each in sent(server, "POST"))
    assert "made-up-word" in mount["options"]
    for end in ["source", "target"]:
        assert {"rulesetName": f"{end}rulesetname", "fileConnectorId": 4} in others


def test_each_part_of_a_stored_text_is_analysed(work, server):
    server.answer("/new/note", "one---two")
    job = {"Operation-Location": f"{server.url}/job"}
    server.answer("/language/analyze-text/jobs", status=202, headers=job)
    items = [{"results": {"documents": [{"fhirBundle": {"n": 1}}]}}]
    server.answer("/job", {"tasks": {"completed": 1, "total": 1, "items": items}})
    parameters = dict.fromkeys(
        ["inputStorageAccount", "outputStorageAccount", "cognitiveServiceUrl"], server.url
    )
    parameters |= {"inputStorageFolder": "new", "inputStorageFile": "note"}
    parameters |= {"outputStorageFolder": "done", "ocpApimSubscriptionKey": "made-up-key"}
    play_template(work, HEALTH_TEXT.partition("/")[2], parameters).expect(0)
    (analysis,) = sent(server, "POST")
    assert [each["text"] for each in analysis.json["analysisInput"]["documents"]] == ["one", "two"]
    assert sent(server, "PUT")[-1].json == [{"n": 1}]


def test_a_sheet_becomes_text(work):
    def end(account, file):
        place = {"StorageAccountName": account, "StorageAccountContainer": "box"}
        return place | {"RelativePath": "day", "DataFileName": file, "FirstRowAsHeader": True}

    workbook = openpyxl.Workbook()
    for row in (["sku"], ["M4"]):
        workbook.active.append(row)
    folder = work.root / "local/GenericAzureDataLakeStorage_IRA+in/box/day"
    folder.mkdir(parents=True)
    workbook.save(folder / "a.xlsx")
    task = {"TaskInstanceId": 1, "ExecutionUid": "u", "DegreeOfCopyParallelism": 1}
    task["Source"] = end("in", "a.xlsx") | {"Type": "ADLS", "SheetName": "Sheet"}
    task["Target"] = end("out", "a.csv")
    stand_ins = {f"Azure Function Generic {verb}": {"output": {}} for verb in ("Put", "Post")}
    name = "AZ_Storage_Excel_AZ_Storage_CSV_IRA"
    play(work, GO_FAST, name, {"TaskObject": task}, activities=stand_ins).expect(0)
    written = work.files("local/GenericAzureDataLakeStorage_IRA+out")
    assert written == {"box/day/a.csv": b'sku\r\n"M4"\r\n'}


def test_folders_are_set_up(work):
    work.put({"a.csv": "a\n1\n", "b.csv": "b\n2\n"}, "out/box/current-fileformat/schemafile")
    services = disks(work, AzureBlobStorageLinkedService="out")
    play(
        work, DISCOVERY, "Setup Directories", {"rootFolder": "box"}, linkedServices=services
    ).expect(0)
    files = work.files("out/box")
    assert files["uploaded-fileformat/fileformat/dummy.csv"] == b"b\n2\n"
    assert "current-fileformat/Empty/Empty.csv" in files
