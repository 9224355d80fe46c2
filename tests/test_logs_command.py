"""`haul logs` summarises and queries the logs of haul and of ADF."""

import json

import pytest

from support.factory import BINARY, PARQUET, TEXT, log_settings, typed

ADF_RUN = "11111111-2222-3333-4444-555555555555"
# With the spaces and the missing comma of ADF's published samples.
ADF_LOG = (
    "\ufeffTimestamp, Level, OperationName, OperationItem, Message\r\n"
    '2020-10-19 08:39:13.6688152,Info,FileWrite,"a.csv","Complete writing file from source file: '
    'a.csv. File is successfully copied."\r\n'
    '2020-10-19 08:39:14.0000000, Warning, FileSkip, "b.csv", '
    '"File is skipped after read 5 bytes"\r\n'
    "2020-10-19 08:39:15.0000000, Warning, TabularRowSkip, "
    '"""x"",""two\nlines""," "Bad value." \r\n'
)
URL = "https://example.dfs.core.windows.net/lake/logs/copyactivity-logs"
OPTIONS = (
    r"FORMAT = 'csv', FIELDTERMINATOR = ',', ROWTERMINATOR = '\r', HEADER_ROW = TRUE, "
    "PARSER_VERSION = '2.0'"
)


@pytest.fixture(autouse=True)
def runs(work):
    work.put({f"Old Copy/{ADF_RUN}/0_0.txt": ADF_LOG}, "logs/copyactivity-logs")
    work.put({"a.csv": b"n\n1\noops\n\xff\n"})
    skipping = {"enableSkipIncompatibleRow": True, "translator": typed(n="Int32")}
    return [
        work.copy(TEXT, PARQUET, logSettings=log_settings(), **skipping),
        work.copy(BINARY, BINARY, logSettings=log_settings("Info"), validateDataConsistency=True),
    ]


def logs(work, *arguments, path="logs"):
    return json.loads(work.haul("logs", path, "--json", *arguments).expect(0).stdout)


def test_summary_has_a_row_for_each_run_in_order(work, runs):
    keys = ["pipelineRunId", "activityName", "filesWritten", "filesSkipped", "rowsSkipped"]
    summary = logs(work)
    assert [[row[key] for key in keys] for row in summary] == [
        [None, "Old Copy", 1, 1, 1],
        [runs[0].json["runId"], "Load", 1, 0, 2],
        [runs[1].json["runId"], "Load", 1, 0, 0],
    ]
    assert [row["verification"] for row in summary] == [None, "NotVerified", "Verified"]


def test_text_is_in_columns(work):
    query = "SELECT Level, count(*) AS entries FROM logs GROUP BY 1 ORDER BY 1"
    printed = work.haul("logs", "logs", "--sql", query).expect(0).stdout
    assert printed == "Level    entries\nInfo     5\nWarning  4\n"


def test_table_names_the_pipeline_and_run(work, runs):
    columns = "PipelineName, PipelineRunId, ActivityName, ActivityRunId"
    (row,) = logs(work, "--sql", f"SELECT {columns} FROM logs WHERE OperationItem = '\"oops\"'")
    run = runs[0]
    expected = [run.json["pipelineName"], run.json["runId"], "Load", run.activity["activityRunId"]]
    assert list(row.values()) == expected


def test_one_file_of_adf(work):
    path = f"logs/copyactivity-logs/Old Copy/{ADF_RUN}/0_0.txt"
    rows = logs(work, "--sql", "SELECT * FROM logs", path=path)
    assert rows[0]["Timestamp"] == "2020-10-19 08:39:13.6688152"
    assert [row["OperationItem"] for row in rows] == ["a.csv", "b.csv", '"x","two\nlines",']
    assert (rows[2]["Message"], rows[2]["ActivityRunId"]) == ("Bad value.", ADF_RUN)


@pytest.mark.parametrize(
    ("bulk", "entries"),
    [
        (f"{URL}/Load/*/*.txt", 6),
        (f"{URL}/Old%20Copy/{ADF_RUN}/0_0.txt", 3),
        (f"{URL}/*/*/*.txt", 9),
        (f"{URL}/Load/**", 6),
        (".../Old Copy/*/*.txt", 3),
        ("logs/copyactivity-logs/L*/*/", 6),
    ],
)
def test_openrowset_reads_the_files_that_it_names(work, bulk, entries):
    query = f"SELECT count(*) AS n FROM OPENROWSET(BULK '{bulk}', {OPTIONS}) AS rows"
    assert logs(work, "--sql", query) == [{"n": entries}]


def test_a_query_as_synapse_studio_writes_it(work):
    query = f"""-- This is auto-generated code
        SELECT TOP 1 [result].[OperationItem], 'OPENROWSET(' AS [a b]
        FROM openrowset(bulk N'{URL}/*/*/*.txt', {OPTIONS}) AS [result]
        WHERE OperationName = 'fileskip' OR Message LIKE '%SUCCESSFULLY copied%'
        ORDER BY [Timestamp];"""
    assert logs(work, "--sql", query) == [{"OperationItem": "a.csv", "a b": "OPENROWSET("}]


def test_openrowset_with_declared_columns(work):
    columns = "WITH (Item VARCHAR(200) 4, [Level] VARCHAR(10))"
    query = f"SELECT TOP (1) * FROM OPENROWSET(BULK '{URL}/Old*/*/*.txt', {OPTIONS}) {columns} r"
    assert logs(work, "--sql", query) == [{"Item": "a.csv", "Level": "Info"}]


def test_no_rows_is_an_empty_array(work):
    assert logs(work, "--sql", "SELECT * FROM logs WHERE false") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in"], "no copy log"),
        (["log"], 'Did you mean "logs"?'),
        (["logs", "--sql", "SELECT Levle FROM logs"], "Levle"),
        (["logs", "--sql", f"FROM OPENROWSET(BULK '{URL}/Other/*/*.txt')"], "no log file here"),
        (["logs", "--sql", "FROM OPENROWSET(BULK"], "OPENROWSET must"),
    ],
)
def test_refusals(work, arguments, message):
    work.haul("logs", *arguments).expect(2, message)


def test_a_damaged_log_names_its_line(work):
    work.put({f"Old Copy/{ADF_RUN}/0_0.txt": ADF_LOG + "rubbish\r\n"}, "logs/copyactivity-logs")
    work.haul("logs", "logs").expect(2, "0_0.txt, line 6", "rubbish")
