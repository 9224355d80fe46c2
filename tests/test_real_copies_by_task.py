"""A real framework whose copies are told what to do by a task and by its function app.

Expected values are model-written.
"""

import io

import openpyxl

from support.corpus import GO_FAST, needs_corpus
from support.scenarios import SERVER, Parquet, Scenario, each_of

FUNCTIONS = {
    "AzureFunctionAdsGoFastDataLakeAccelFunApp": {
        "typeProperties": {"functionAppUrl": SERVER, "functionKey": "made-up-key"}
    }
}
STORES = {"ADLS": "GenericAzureDataLakeStorage_IRA+a", "Azure Blob": "GenericBlobStorage_IRA+a"}
DATABASES = {"AZ": "GenericAzureSQL_IRA+s+d", "SH": "GenericMsSqlServer_IRA+v+w+s+d+u"}
DATABASE = {"SystemName": "s", "Name": "d", "Username": "u", "PasswordKeyVaultSecretName": "w"}
PLACE = {"StorageAccountName": "a", "StorageAccountContainer": "box", "RelativePath": "/day/"}
PLACE |= {"SchemaFileName": "parts.json"}
MAPPING = {
    "type": "TabularTranslator",
    "mappings": [
        {
            "source": {"name": name, "type": kind, "physicalType": physical},
            "sink": {"name": name, "type": kind},
        }
        for name, kind, physical in [("Id", "Int32", "int"), ("Name", "String", "nvarchar")]
    ],
}
COLUMNS = """SELECT c.ORDINAL_POSITION, c.COLUMN_NAME, c.DATA_TYPE, c.IS_NULLABLE,
  c.NUMERIC_PRECISION, c.CHARACTER_MAXIMUM_LENGTH, c.NUMERIC_SCALE
FROM INFORMATION_SCHEMA.COLUMNS c WITH (NOLOCK) WHERE c.TABLE_NAME = 'Parts'"""
MERGE = """MERGE dbo.Parts AS b USING stg.Parts AS a ON a.[Id] = b.[Id]
WHEN MATCHED THEN UPDATE SET b.[Name] = a.[Name]
WHEN NOT MATCHED BY TARGET THEN INSERT ([Id], [Name]) VALUES (a.[Id], a.[Name]); SELECT 1"""
ANSWERS = {
    "/api/GetInformationSchemaSQL": {"InformationSchemaSQL": COLUMNS},
    "/api/GetSQLMergeStatement": {"MergeStatement": MERGE},
    "/api/GetSourceTargetMapping": {"value": MAPPING},
    "/api/TaskExecutionSchemaFile": {"value": MAPPING},
}
PARTS = """CREATE TABLE dbo.Parts (Id int PRIMARY KEY, Name nvarchar(9))
INSERT dbo.Parts VALUES (1, 'nut'), (2, 'bolt'), (3, 'pin')
"""
STAGE = "CREATE TABLE stg.Parts (Id int, Name nvarchar(9)) INSERT stg.Parts VALUES (9, 'stale')"
NAMES = {1: "nut", 2: "bolt", 3: "pin"}

# For each kind of extraction: its condition, and the ids in each file that it writes.
CHUNK = "Id % <batchcount> = <item> - 1"
NEWER = "Id > 1 AND Id <= CAST('<newWatermark>' AS int)"
EXTRACTIONS = {
    "Full": ("1 = 1", [[1, 2, 3]]),
    "Full_Chunk": (CHUNK, [[2], [1, 3]]),
    "Watermark": (NEWER, [[2, 3]]),
    "Watermark_Chunk": (f"{NEWER} AND {CHUNK}", [[2], [3]]),
}


def task(pipeline, source, target):
    ids = {"TaskInstanceId": 1, "TaskMasterId": 2, "ExecutionUid": "u", "NumberOfRetries": 0}
    settings = {"DegreeOfCopyParallelism": 1, "KeyVaultBaseUrl": "v"}
    ends = {"Source": source, "Target": target, "DataFactory": {"ADFPipeline": pipeline}}
    return {"TaskObject": ids | settings | ends}


def table_source(kind):
    extraction = {
        "TableSchema": "dbo",
        "TableName": "Parts",
        "IncrementalType": kind,
        "IncrementalColumnType": "BigInt",
        "IncrementalSQLStatement": "SELECT MAX(Id) newWatermark, 2 batchcount FROM dbo.Parts",
        "SQLStatement": f"SELECT * FROM dbo.Parts WHERE {EXTRACTIONS[kind][0]} ORDER BY Id",
    }
    return {"Type": "SQL", "Database": DATABASE, "Extraction": extraction}


def parts(ids):
    return [["Id", "Name"], *([str(each), NAMES[each]] for each in ids)]


def extracted(side, kind, store, entry=None):
    """Each kind is a pipeline of its own, which this one calls."""
    pipeline = f"{side}_SQL_AZ_Storage_Parquet_IRA"
    target = PLACE | {"Type": store, "DataFileName": "parts.parquet"}
    return Scenario(
        GO_FAST,
        entry or pipeline,
        task(pipeline, table_source(kind), target),
        given={f"{DATABASES[side]}.sql": PARTS},
        answers=ANSWERS,
        services=FUNCTIONS,
        writes={
            f"{STORES[store]}/box/day/parts.chunk_{number}.parquet": parts(ids)
            for number, ids in enumerate(EXTRACTIONS[kind][1], 1)
        },
    )


def shared():
    pipeline = "SH_SQL_GEN_File_Parquet_IRA"
    target = PLACE | {"Type": "File", "Host": "h", "UserId": "u", "PasswordKeyVaultSecretName": "w"}
    target |= {"Directory": "day/", "File": "parts.parquet"}
    return Scenario(
        GO_FAST,
        pipeline,
        task(pipeline, table_source("Full"), target),
        given={"GenericMsSqlServer_IRA.sql": PARTS},
        answers=ANSWERS,
        services=FUNCTIONS,
        writes={"GenericFileServer_IRA+h+u+w+v/day/parts.parquet": parts([1, 2, 3])},
    )


def merged(file_format, store, content, stage=STAGE):
    """The file goes to a staging table, and from there into `dbo.Parts`."""
    pipeline = f"AZ_Storage_{file_format}_AZ_SQL_IRA"
    file = f"parts.{'xlsx' if file_format == 'Excel' else file_format.lower()}"
    source = PLACE | {"Type": store, "DataFileName": file, "FirstRowAsHeader": "True"}
    source |= {"SheetName": "Sheet", "SkipLineCount": 1, "MaxConcurrentConnections": 10}
    target = {
        "Type": "Azure SQL",
        "Database": DATABASE,
        "TableSchema": "dbo",
        "TableName": "Parts",
        "StagingTableSchema": "stg",
        "StagingTableName": "Parts",
        "AutoCreateTable": "False",
        "AutoGenerateMerge": "True",
        "DynamicMapping": None,
        "PreCopySQL": "IF OBJECT_ID('stg.Parts') IS NOT NULL TRUNCATE TABLE stg.Parts",
        "PostCopySQL": "UPDATE stg.Parts SET Name = UPPER(Name); SELECT 1",
        "MergeSQL": "",
    }
    return Scenario(
        GO_FAST,
        pipeline,
        task(pipeline, source, target),
        given={f"{DATABASES['AZ']}.sql": PARTS + stage, f"{STORES[store]}/box/day/{file}": content},
        answers=ANSWERS,
        services=FUNCTIONS,
        rows={DATABASES["AZ"]: {"dbo.Parts": [(1, "nut"), (2, "bolt"), (3, "PEG"), (4, None)]}},
    )


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


SCENARIOS = [
    *(extracted(side, kind, "ADLS") for side in DATABASES for kind in EXTRACTIONS),
    extracted("AZ", "Full", "Azure Blob", entry="Master"),
    shared(),
    merged("CSV", "ADLS", "a title\nId,Name\n3,peg\n4,\n", stage=""),
    merged("Excel", "Azure Blob", workbook(["Id", "Name"], [3, "peg"], [4]), stage=""),
    merged("JSON", "ADLS", '[{"Id": 3, "Name": "peg"}, {"Id": 4}]'),
    merged("Parquet", "Azure Blob", Parquet("FROM (VALUES (3, 'peg'), (4, NULL)) t(Id, Name)")),
]


@needs_corpus
@each_of(SCENARIOS)
def test_it_writes_what_it_should(work, scenario):
    scenario.verify(work)
