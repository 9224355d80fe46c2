"""Real pipelines that copy between files and a web server. Expected values are model-written."""

import json
from unittest.mock import ANY

from support.corpus import GALLERY, fixed, needs_corpus
from support.scenarios import SERVER, Parquet, Scenario, each_of

DATAOPS = "Azure-Samples+modern-data-warehouse-dataops"
EDUCATION = "microsoft+OpenEduAnalytics+framework"
QUICKSTART = "microsoft+ftatoolkit-rest-analytics-quickstart"
WORKSPACE = "account2-WorkspaceDefaultStorage"
AT_HOST = {"typeProperties": {"url": SERVER}}
AT_ROOT = {"typeProperties": {"url": f"{SERVER}/"}}
REST = {
    "type": "RestService",
    "typeProperties": {"url": SERVER, "authenticationType": "Anonymous"},
}
RECORDS = [{"Code": "a", "Size": 1}, {"Code": "b", "Size": 2}]
PERSON = {"id": 7, "email": "e", "first_name": "Ann", "last_name": "Lee", "avatar": None}
PAGE = {"page": 1, "per_page": 6, "total": 2, "total_pages": 1}
PEOPLE = PAGE | {"data": [PERSON, PERSON | {"id": 8}], "support": {"url": "u", "text": "t"}}
SIGNED_IN = {"token": "made-up", "ADFWebActivityResponseHeaders": {"Set-Cookie": "id=made-up"}}
MEASUREMENT = {
    "locationId": 232441,
    "location": "Roof",
    "parameter": "pm25",
    "value": 1.5,
    # Another offset would be lost as a DateTime, which haul refuses unless the mapping allows it.
    "date": dict.fromkeys(["utc", "local"], "2022-01-02T03:00:00+00:00"),
    "unit": "µg/m³",
    "coordinates": {"latitude": 40.5, "longitude": -74},
    "country": "US",
    "city": None,
    "isMobile": False,
    "isAnalysis": None,
    "entity": "community",
    "sensorType": "low-cost",
}
META = {"name": "api", "license": "CC", "website": "w", "page": 1, "limit": 100000, "found": 1}
MEASURED = META | {
    "locationId": 232441,
    "location": "Roof",
    "parameter": "pm25",
    "value": 1.5,
    "utc": "2022-01-02 03:00:00",
    "local": "2022-01-02 03:00:00",
    "unit": "µg/m³",
    "latitude": 40.5,
    "longitude": -74.0,
    "country": "US",
    "city": None,
    "isMobile": "false",
    "isAnalysis": None,
    "entity": "community",
    "sensorType": "low-cost",
}


def table(*records):
    rows = ([None if value is None else str(value) for value in each.values()] for each in records)
    return [list(records[0]), *rows]


def parts(folder):
    """As Spark leaves them."""
    texts = {
        "part-0.csv": "id,text\n1,<NAME>\n",
        "part-1.csv": 'id,text\n2,"a,b"\n',
        "_SUCCESS": "",
    }
    return {f"{folder}/{name}": text for name, text in texts.items()}


def people_by(pipeline, *records):
    return Scenario(
        QUICKSTART,
        pipeline,
        {"ResourceID": "users", "Parameter": "1"},
        answers={"/resources/users": PEOPLE},
        services={"SampleHTTPServer": AT_HOST},
        stand_ins=fixed({"Get API Key": {"value": "made-up"}, "Authenticate": SIGNED_IN}),
        writes={f"{WORKSPACE}/raw/Resources/users/users.parquet": table(*records)},
    )


def to_profisee(kind, text, records):
    return Scenario(
        f"{GALLERY}/{kind}ToProfisee",
        f"Copy from {kind} to Profisee REST API",
        {"FileFolder": "profisee-input/Part", "FileName": "parts"},
        given={"BlobStorageGen2/profisee-input/Part/parts": text},
        services={"BlobStorageGen2": "AzureBlobFS", "Profisee REST API": REST},
        sends={"/records/Part/": records},
    )


def consolidation(data_format, staged, expected):
    """A command stands in for the data flow, which fills `staging`."""
    box = "AzureDataLakeStorage/box"
    traits = [{"traitReference": f"is.partition.format.{data_format}"}]
    entity = {"entityName": "Item", "dataPartitionPatterns": [{"exhibitsTraits": traits}]}
    file = f"part-0.{data_format.lower()}"
    return Scenario(
        "microsoft+bc2adls",
        "Consolidation_OneEntity",
        {"containerName": "box", "entityName": "Item", "deleteDeltas": True, "sparkpoolName": ""},
        given={
            f"{box}/data.manifest.cdm.json": json.dumps({"entities": [entity]}),
            f"{box}/Item.cdm.json": '{"definitions": [{"hasAttributes": [{"name": "$Company"}]}]}',
            f"{box}/data/Item/old": "",
            f"{box}/staging/Item/stale": "",
            f"{box}/deltas/Item/{file}": staged,
        },
        services={"AzureDataLakeStorage": "AzureBlobFS"},
        stand_ins={
            "ConsolidationDF_staging": {
                "command": ["cp", "-rT", f"local/{box}/deltas", f"local/{box}/staging"]
            },
            "CreateParquetTable": {"output": {}},
        },
        writes={
            f"{box}/data/Item/old": None,
            f"{box}/staging/Item/stale": None,
            f"{box}/deltas/Item/{file}": None,
            f"{box}/data/Item/{file}": expected,
        },
    )


def detection():
    """Tiles go to a share, and what a batch job has left there comes back."""
    lake, share = "AOI Geospatial/site", "AOI Geospatial FS/site"
    places = {"submissionDirectory": "in", "resultsDirectory": "out", "logsDirectory": "logs"}
    job = places | {"contextFileName": "c.txt", "algImageName": "i", "mountedDirectory": "m"}
    specification = {"runStatus": {"output": {"sink": {"value": [job]}}}}
    moves = {
        f"{lake}/tiles/a.png": f"{share}/in/a.png",
        f"{lake}/convert/a.aux.xml": f"{share}/in/a.aux.xml",
        f"{lake}/config/c.txt": f"{share}/c.txt",
    }
    results = {"json/a.json": '[{"found": 1}]', "other/a.xml": "<a/>"}
    return Scenario(
        "Azure+Azure-Orbital-Analytics-Samples",
        "Custom Vision Object Detection",
        {"Prefix": "site"},
        given={name: name for name in moves}
        | {f"job/{name}": text for name, text in results.items()},
        stand_ins=fixed(
            {
                "Read Spec Document": specification,
                "Check Status Custom Vision": {"state": "completed"},
                "Wait for Custom Vision Check": {},
                "Pool Geolocation": {},
            }
        )
        | {"Custom Vision": {"command": ["cp", "-rT", "local/job", f"local/{share}/out"]}},
        writes={sink: source for source, sink in moves.items()}
        | {f"{share}/out/json/a.json": [{"found": 1}], f"{share}/out/other/a.xml": "<a/>"}
        | {f"{lake}/detections/a.json": [{"found": 1}], f"{lake}/detections/a.xml": "<a/>"}
        | {"AOI Geospatial/GUID/GUID.csv": ANY},  # The logs of its deletions.
    )


SCENARIOS = [
    Scenario(
        "ebressot+file-checker-adf",
        "Copy_Alpha_Vantage_to_ADLS",
        given={"AzureDataLakeStorage1/files/File_List.csv": "Function,Symbol\nDAY,A\nDAY,B\n"},
        answers={"/query": {"Meta Data": {"1. Information": "prices"}}},
        services={"AlphaVantage": AT_ROOT},
        stand_ins=fixed({"Set_Alpha_Vantage_API_Key": {"value": "made-up"}}),
        writes={
            f"AzureDataLakeStorage1/files/DAY/{symbol}/2026-03-01.json": [
                {"Meta Data": {"1. Information": "prices"}}
            ]
            for symbol in "AB"
        },
    ),
    Scenario(
        "hieuimba+Lichess-Spark-DataPipeline",
        "pl_download_games_to_raw",
        {"Month": "2026-02"},
        answers={"/lichess_db_standard_rated_2026-02.pgn.zst": "1. e4"},
        services={"ls_lichess_database": AT_ROOT},
        writes={"ls_datalakestorage/raw/lichess_db_standard_rated_2026-02.pgn.zst": "1. e4"},
    ),
    Scenario(
        EDUCATION,
        "land_data_from_URL",
        {"URL": f"{SERVER}/a.csv", "workspace": "prod", "sinkPath": "sis"},
        answers={"/a.csv": "id\n1\n"},
        writes={
            "LS_DataLake/stage1/Transactional/sis/snapshot_batch_data/"
            "rundate=2026-03-01 06:00:00/part1.csv": "id\n1\n"
        },
    ),
    Scenario(
        EDUCATION,
        "land_metadata_from_URL",
        {"URL": f"{SERVER}/a.csv", "workspace": "ann", "sinkPath": "sis"},
        answers={"/a.csv": "id\n1\n"},
        writes={"LS_DataLake/oea/sandboxes/ann/stage2/Ingested/sis/metadata.csv": "id\n1\n"},
    ),
    Scenario(
        EDUCATION,
        "1_land_contoso_v0p2",
        answers={"/a.csv": "id\n1\n"},
        services={"LS_HTTP": {"typeProperties": {"url": f"{SERVER}/a.csv"}}},
        writes={
            f"LS_DataLake/oea/dev/stage1/Transactional/contoso/v0.1/student{batch}_batch_data/"
            "rundate=2026-03-01 06:00:00/part1.csv": "id\n1\n"
            for batch in ["attendance/additive", "s/delta", "sectionmark/snapshot"]
        },
    ),
    people_by(
        "1_Authenticate_and_Copy", *(PAGE | each | PEOPLE["support"] for each in PEOPLE["data"])
    ),
    people_by("2_Cookie_Authentication", PERSON, PERSON),  # Its paths all name `data[0]`.
    Scenario(
        QUICKSTART,
        "2_OpenAQ_Incremental_Load",
        answers={"/v2/measurements": {"meta": META, "results": [MEASUREMENT]}},
        services={"OpenAQAPI": AT_HOST},
        stand_ins=fixed(
            {"Get Start Date": {"firstRow": {"MaxDate": "2022-01-02"}}, "Update Start Date": {}}
        ),
        writes={
            f"{WORKSPACE}/data/raw/purpleair/232441/year=2022/month=01/day=02/"
            "measurements.parquet": table(MEASURED)
        },
    ),
    detection(),
    Scenario(
        f"{DATAOPS}+mdw_governance",
        "IngestToBronze",
        {"fileName": "bays.csv"},
        given=parts("DataLakeStorage/dropzone/anonymized"),
        services={"DataLakeStorage": "AzureBlobFS"},
        stand_ins=fixed({"Anonymize Source": {}}),
        writes=dict.fromkeys(parts("DataLakeStorage/dropzone/anonymized"))
        | {"DataLakeStorage/datalake/Bronze/bays.csv": 'id,text\r\n"1","<NAME>"\r\n"2","a,b"\r\n'},
    ),
    Scenario(
        f"{DATAOPS}+synapse_serverless",
        "Pl_NYCTaxi_2_IngestData",
        {"dynamicyear": "2026", "dynamicmonth": "02"},
        given={"Ls_NYCTaxi_ADLS2_Folder/datalake/2026/02/old": ""},
        answers={"/yellow_tripdata_2026-02.parquet": Parquet("SELECT 9.5 AS fare, 'N' AS flag")},
        services={"Ls_NYCTaxi_HTTP": AT_ROOT},
        stand_ins=fixed({"Transform parquet to delta": {}}),
        writes={
            "Ls_NYCTaxi_ADLS2_Folder/datalake/2026/02/old": None,
            "Ls_NYCTaxi_ADLS2/datalake/2026/02/yellow_tripdata_2026-02.parquet": table(
                {"fare": 9.5, "flag": "N"}
            ),
        },
    ),
    consolidation("CSV", "id\n1\n", "id\n1\n"),
    # It copies Parquet as delimited text, which works because like formats are not parsed.
    consolidation("parquet", Parquet("SELECT 1 AS id"), table({"id": 1})),
    Scenario(
        f"{GALLERY}/Data Anonymization with Presidio on Databricks",
        "Data Anonymization with Presidio on Databricks",
        {
            "SourceFile_Name": "notes.csv",
            "SourceStore_Location": "raw",
            "DestinationStore_Name": "safe",
            "TextColumn_Name": "text",
        },
        given=parts("PresidioStorage/raw/anonymized"),
        services={"PresidioStorage": "AzureBlobStorage"},
        stand_ins=fixed({"AnonymizeSource": {}}),
        writes=dict.fromkeys(parts("PresidioStorage/raw/anonymized"))
        | {"PresidioStorage/safe/notes.csv": '"1","<NAME>"\r\n"2","a,b"\r\n'},
    ),
    Scenario(
        f"{GALLERY}/Transformation with Azure Databricks",
        "Transformation with Azure Databricks",
        given={
            "Source Blob Connection/data/source/_success": "",
            "Source Blob Connection/data/source/Product.csv": "1,bolt\n",
        },
        services={
            f"{end} Blob Connection": "AzureBlobStorage" for end in ["Source", "Destination"]
        },
        stand_ins=fixed({"Transformation": {}}),
        writes={
            "Destination Blob Connection/sinkdata/staged_sink/Product.csv": "1,bolt\n",
            "Destination Blob Connection/sinkdata/staged_sink/_success": "",
        },
    ),
    Scenario(
        f"{GALLERY}/Identify file with latest epoch as prefix",
        "FindLatestFileInAFolder",
        {"ContainerName": "box", "FolderPath": "new"},
        given={f"BlobStorage/box/new/170000000{name}": "" for name in ["2.csv", "1.csv", "9.json"]}
        | {"BlobStorage/code-samples/latest-file/dummy-file.json": "{}"},
        services={"BlobStorage": "AzureBlobStorage"},
        writes={"BlobStorage/box/new/latest-file.json": [{"latestFileName": "1700000002.csv"}]},
    ),
    Scenario(
        f"{GALLERY}/Copy from REST or HTTP using OAuth",
        "Copy from REST connector into ADLS Gen2",
        {"SinkContainer": "box", "SinkDirectory": "new"},
        answers={"/": RECORDS},
        services={"SourceConnection": REST, "DestinationConnection": "AzureBlobFS"},
        stand_ins=fixed({"GetBearerToken": {"access_token": "made-up"}}),
        writes={"DestinationConnection/box/new/data_GUID_GUID.json": RECORDS},
    ),
    to_profisee("CSV", "Code,Size\na,1\n", [{"Code": "a", "Size": "1"}]),
    to_profisee("JSON", json.dumps(RECORDS), RECORDS),
]


@needs_corpus
@each_of(SCENARIOS)
def test_it_writes_what_it_should(work, scenario):
    scenario.verify(work)
