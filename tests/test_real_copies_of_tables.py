"""Real pipelines that copy to or from the local warehouse. Expected values are model-written."""

from datetime import datetime
from decimal import Decimal

from support.corpus import GALLERY, fixed, needs_corpus
from support.scenarios import SERVER, Parquet, Scenario, each_of

FAST_TRACK = "microsoft+Dynamics-365-FastTrack-Implementation-Assets"
ORDERS = """
CREATE TABLE dbo.Orders (Id int PRIMARY KEY, Note nvarchar(9), Total money, Changed datetime)
INSERT dbo.Orders VALUES (1, N'é "x"', 1.5, '2026-01-01'), (2, NULL, 20, '2026-02-01 10:00:00.123')
GO
"""
ORDER_ROWS = [
    (1, 'é "x"', Decimal("1.5"), datetime.fromisoformat("2026-01-01")),
    (2, None, Decimal(20), datetime.fromisoformat("2026-02-01T10:00:00.123")),
]
ORDER_LINES = [
    '1,"é \\"x\\"",1.5000,2026-01-01 00:00:00.0000000\r\n',
    "2,,20.0000,2026-02-01 10:00:00.1230000\r\n",
]

SYNC_SOURCE = f"""{ORDERS}
CREATE TABLE sqltosql.SQLToSQLDATASYNCSETUP (
  TABLENAME sysname, FULLEXPORTSCRIPT nvarchar(max), PRIMARYINDEXCOLUMNS nvarchar(99),
  STATUS varchar(9), VERSION bigint)
INSERT sqltosql.SQLToSQLDATASYNCSETUP VALUES ('dbo.Orders', NULL, 'Id', 'new', 0)
GO
CREATE PROCEDURE sqltosql.SQLToSQL_PublishTable @SourceTableName sysname, @TargetTableName sysname
AS UPDATE sqltosql.SQLToSQLDATASYNCSETUP SET FULLEXPORTSCRIPT = 'SELECT * FROM ' + @SourceTableName
GO
CREATE PROCEDURE sqltosql.SQLToSQL_UpdatePublished @TableName sysname
AS UPDATE sqltosql.SQLToSQLDATASYNCSETUP SET STATUS = 'published' WHERE TABLENAME = @TableName
GO
CREATE PROCEDURE sqltosql.GetUpdatedTables AS SELECT
  TABLENAME, 'dbo' TARGET_SCHEMA, 'Orders' TARGET_TABLENAME,
  'SELECT * FROM ' + TABLENAME INCREMENTAL_EXPORT_SCRIPT, VERSION + 1 CURRENT_SYNC_VERSION
FROM sqltosql.SQLToSQLDATASYNCSETUP
GO
CREATE PROCEDURE sqltosql.SQLToSQL_UpdateStatusInProcess @TableName sysname
AS UPDATE sqltosql.SQLToSQLDATASYNCSETUP SET STATUS = 'running' WHERE TABLENAME = @TableName
GO
CREATE PROCEDURE sqltosql.SQLToSQL_UpdateLastSyncVersion @LastSyncVersion bigint, @TableName sysname
AS UPDATE sqltosql.SQLToSQLDATASYNCSETUP SET VERSION = @LastSyncVersion, STATUS = 'done'
"""
SYNC_TARGET = f"""{ORDERS}
DELETE dbo.Orders WHERE Id = 2
UPDATE dbo.Orders SET Note = 'stale'
GO
CREATE PROCEDURE sqltosql.SQLToSQL_CreatePrimaryIndex
  @primaryIndexColumns nvarchar(99), @Schema sysname, @TableName sysname
AS EXEC('CREATE UNIQUE INDEX i ON ' + @Schema + '.' + @TableName + '(' + @primaryIndexColumns + ')')
GO
CREATE PROCEDURE sqltosql.MERGECT @CDCTable nvarchar(200), @TargetTable nvarchar(200) AS EXEC('
  MERGE ' + @TargetTable + ' t USING ' + @CDCTable + ' s ON t.Id = s.Id
  WHEN MATCHED THEN UPDATE SET Note = s.Note
  WHEN NOT MATCHED THEN INSERT VALUES (s.Id, s.Note, s.Total, s.Changed);
  DROP TABLE ' + @CDCTable)
"""

S3_SERVICES = {
    "Azure_SQL_Database_Connection": "AzureSqlDatabase",
    "AWS_S3_Connection": "AmazonS3",
    "Azure_Storage_Connection": "AzureBlobFS",
}
S3_PLACES = {"AWS_S3_bucketName": "bucket", "Azure_Storage_fileSystem": "box"}
S3_FILES = {f"AWS_S3_Connection/bucket/{name}": name for name in ["a/new", "a/old", "ab", "b/old"]}
PARTITIONS = """
CREATE TABLE s3_partition_control_table (PartitionPrefix varchar(255), SuccessOrFailure bit)
INSERT s3_partition_control_table VALUES ('a', 0), ('b', 1)
GO
CREATE PROCEDURE sp_update_partition_success @PartPrefix varchar(255)
AS UPDATE s3_partition_control_table SET SuccessOrFailure = 1 WHERE PartitionPrefix = @PartPrefix
"""
JOB_RUNS = """
CREATE TABLE s3_partition_delta_control_table (
  PartitionPrefix varchar(255), JobRunTime datetime, SuccessOrFailure bit)
INSERT s3_partition_delta_control_table VALUES ('a', '2026-02-01', 1), ('a', '2026-02-20', 0)
GO
CREATE PROCEDURE sp_insert_partition_JobRunTime_success
  @PartPrefix varchar(255), @JobRunTime datetime, @SuccessOrFailure bit
AS INSERT s3_partition_delta_control_table VALUES (@PartPrefix, @JobRunTime, @SuccessOrFailure)
"""

OPTION_SETS = {
    "OptionsetMetadata": ("account", "size", 1, False, 1033, "Small"),
    "GlobalOptionsetMetadata": ("size", 1, False, 1033, "Small", "sizes", "account"),
    "StateMetadata": ("account", 0, True, 1033, "Active"),
    "StatusMetadata": ("account", 0, 1, True, 1033, "Open"),
    "TargetMetadata": ("account", "owner", "user", "userid"),
}
DATAVERSE_LAKE = "AzureDataLakeStorage_devorg2_unq3cd674d243f4ec11811d0022480cd"


def synced(pipeline, parameters, status):
    return Scenario(
        f"{FAST_TRACK}+SQLToSQLADF",
        pipeline,
        parameters,
        given={"SOURCE_SQL_SERVER.sql": SYNC_SOURCE, "DEST_SQL_SERVER.sql": SYNC_TARGET},
        rows={
            "DEST_SQL_SERVER": {"dbo.Orders": ORDER_ROWS},
            "SOURCE_SQL_SERVER": {"sqltosql.SQLToSQLDATASYNCSETUP SELECT STATUS": [(status,)]},
        },
    )


def exported(file_format, content):
    manifest = {"Tables": [{"TableName": "Orders", "DataLocation": "Sales"}], "Manifests": []}
    return Scenario(
        f"{FAST_TRACK}+SQLToADLSFullExport",
        "SQLTablesToADLS",
        {"FileFormat": file_format},
        given={"SqlServerDB.sql": ORDERS},
        answers={"/api/getManifestDefinition": manifest},
        services={"CDMUTIL": {"typeProperties": {"functionAppUrl": SERVER, "functionKey": "key"}}},
        stand_ins=fixed({"PartionFile": {}}),
        template={"StorageAccount": "a", "Container": "box", "RootFolder": "top", "TenantId": "t"},
        writes={f"DataLakeGen2Storage/box/top/Sales/Orders.{file_format}": content},
    )


def migrated(pipeline, parameters):
    return Scenario(
        f"{GALLERY}/Migrate historical data from AWS S3 to Azure Data Lake Storage Gen2",
        pipeline,
        S3_PLACES | parameters,
        given=S3_FILES | {"Azure_SQL_Database_Connection.sql": PARTITIONS},
        services=S3_SERVICES,
        writes={f"Azure_Storage_Connection/box/{name}": name for name in ["a/new", "a/old", "ab"]},
        rows={
            "Azure_SQL_Database_Connection": {
                "dbo.s3_partition_control_table": [("a", True), ("b", True)]
            }
        },
    )


def caught_up(pipeline, parameters):
    last_success = (
        "dbo.s3_partition_delta_control_table SELECT max(JobRunTime)::text WHERE SuccessOrFailure"
    )
    return Scenario(
        f"{GALLERY}/Copy delta data from AWS S3 to Azure Data Lake Storage Gen2",
        pipeline,
        S3_PLACES | parameters,
        given=S3_FILES | {"Azure_SQL_Database_Connection.sql": JOB_RUNS},
        modified={name: "2026-02-10" if "new" in name else "2026-01-01" for name in S3_FILES},
        services=S3_SERVICES,
        writes={"Azure_Storage_Connection/box/a/new": "a/new"},
        rows={"Azure_SQL_Database_Connection": {last_success: [("2026-03-01 06:00:00",)]}},
    )


SCENARIOS = [
    Scenario(
        "Avi-k-dua+azure-data-engineering-projects",
        "pl_adls_to_sql",
        given={
            "ls_adls_account1/input/GM_Project/staging/2026/a.json": """[{"VehicleID": "v",
                "latitiude": 1.25, "longitude": -2, "City": null, "temeprature": 9, "speed": 8}]""",
            "ls_sql_azurelib.sql": """CREATE TABLE VehicleData (VehicleId nvarchar(9), speed int,
                latitude decimal(9, 6), longitude decimal(9, 6), City text, temperature int)""",
        },
        rows={"ls_sql_azurelib": {"dbo.VehicleData": [("v", 8, Decimal("1.25"), -2, None, 9)]}},
    ),
    Scenario(
        "joe-plumb+mdw-azure-terraform",
        "Bulk Copy from Files to Database",
        given={
            "AzureDataLakeStorage1/raw/AdventureWorksDW/dboDimSize": Parquet("SELECT 1 a, 'S' b"),
            "AzureDataLakeStorage1/raw/AdventureWorksDW/dboFact": Parquet("SELECT 2.5 a, true b"),
        },
        rows={"linkedService1": {"dbo.DimSize": [(1, "S")], "dbo.Fact": [(Decimal("2.5"), True)]}},
    ),
    synced("FULL_EXPORT_SQL_TO_SQL", {"TableName": "Orders"}, "published"),
    synced("FULL_EXPORT_SCHEDULE", {"TABLE_NAMES": "Orders"}, "published"),
    synced("INCREMENTAL_SQL_TO_SQL", {}, "done"),
    exported("csv", "".join(ORDER_LINES).replace('\\"', '""')),
    exported(
        "parquet",
        [
            ["Id", "Note", "Total", "Changed"],
            ["1", 'é "x"', "1.5000", "2026-01-01 00:00:00"],
            ["2", None, "20.0000", "2026-02-01 10:00:00.123"],
        ],
    ),
    migrated("BulkCopyFromS3", {}),
    migrated("CopyFolderPartitionFromS3", {"prefixStr": "a"}),
    caught_up("DeltaCopyFromS3", {}),
    caught_up("DeltaCopyFolderPartitionFromS3", {"prefixStr": "a"}),
    Scenario(
        f"{GALLERY}/Copy Dataverse data into Azure SQL",
        "CopyOptionsetMetadata",
        {"container": "box", "folder": "org"},
        given={
            f"{DATAVERSE_LAKE}/box/org/OptionsetMetadata/{name}.csv": ",".join(map(str, row))
            for name, row in OPTION_SETS.items()
        },
        services={
            DATAVERSE_LAKE: "AzureBlobFS",
            "AzureSqlDatabaseSALabDataverseSQL": "AzureSqlDatabase",
        },
        rows={
            "AzureSqlDatabaseSALabDataverseSQL": {
                f"dbo.{name}": [row] for name, row in OPTION_SETS.items()
            }
        },
    ),
    Scenario(
        f"{GALLERY}/Data Masking with Delphix - Legacy",
        "Extract Source Data",
        {"QueryToFetchTables": "SELECT * FROM INFORMATION_SCHEMA.TABLES", "rootFolder": "top"},
        given={"AzureSqlDatabaseLinkedService.sql": ORDERS},
        services={
            "AzureSqlDatabaseLinkedService": "AzureSqlDatabase",
            "AzureFileStorageLinkedService": "AzureFileStorage",
        },
        writes={
            "AzureFileStorageLinkedService/top/Source/dbo.Orders.csv": "".join(
                ["Id,Note,Total,Changed\r\n", *ORDER_LINES]
            )
        },
    ),
]


@needs_corpus
@each_of(SCENARIOS)
def test_it_writes_what_it_should(work, scenario):
    scenario.verify(work)
