"""Real data flows from the corpus beside the checkout, on inputs that are made here.

The expected rows were worked out from each script, not taken from a run on ADF.
"""

import hashlib
import re
from datetime import date, datetime

import pytest

from support.corpus import GALLERY, needs_corpus
from support.flow_scripts import values
from support.real_flows import Stand, real_flow, real_flows
from support.warehouse import LOCAL, rows_in

pytestmark = needs_corpus

SAMPLE = "BigFactorySample2"
STARTED = datetime(2026, 3, 1, 6)
MOVIES = """movie,title,genres,year,Rating,Rotton Tomato
1, Up ,Comedy|Drama,2009,8,90
2,Big,Comedy,2009,7,70
1,Up again,Drama,2010,5,50
3,Old,Drama,1940,x,99
"""
EMPLOYEES = """CREATE TABLE dbo.Dim (EmpID int, surrogatekey varchar(20), Region varchar(9),
    Status varchar(9), EmpFunction varchar(9), Level varchar(9), Role varchar(9), StartDate date,
    EndDate date, iscurrent int, processtime datetime2)"""

# What haul lacks, as `check` names it, and the flows that need it.
LACKS = {
    "adobe": [
        "CustomResourceWriteToACS",
        "EgressACSToD365",
        "IngressWriteToACS",
        "IngressWriteToACS_Bi",
        "OptOutACSToD365",
        "OptOutBidirectionalInSync",
    ],
    '"call"': ["DCSForAzure_SQL_Dataflow", "PII detection and masking"],
    '"cdm"': ["Consolidation_flow", "DataverseCDMToSQL", "DataverseToParquet"],
    "CosmosDb": ["denormOrders2"],
    '"delta"': ["CopyWithVersion", "Update DICOM Delta Tables"],
    "updateable": ["Sink2Dynamics_dataflow1"],
    '"rest"': ["Extract PDF Data Dataflow"],
    "Salesforce": ["Trasformation"],
    '"sapObject"': ["SAP2DeltaTemplateDataflow", "SAP2ParquetTemplateDataflow", "df_SAPtoFabric"],
}
EXAMPLES = {"string": "'a'", "integer": 2, "boolean": True}


@pytest.mark.parametrize("flow", real_flows(), ids=lambda flow: flow.name)
def test_a_flow_passes_check_or_needs_what_haul_lacks(work, flow):
    declarations = re.match(r"\s*parameters\{.*?\n\}|", flow.script, re.DOTALL)[0]
    required = re.findall(r"(\w+) as (string|integer|boolean),?$", declarations, re.MULTILINE)
    stand = Stand(work, flow, "Json" if flow.name == "ReadSpecDocumentFlow" else "DelimitedText")
    found = stand.check(**{name: EXAMPLES[kind] for name, kind in required})
    lack = next((name for name, flows in LACKS.items() if flow.name in flows), None)
    if lack is None:
        assert found == []
        return
    assert any(lack in each for each in found), found
    # Only a problem in the script has a line. One template is a form to fill in, and has mistakes.
    if flow.name != "DCSForAzure_SQL_Dataflow":
        assert [each for each in found if ", line " in each and lack not in each] == []


def test_a_generic_slowly_changing_dimension_of_type_2(work):
    flow = real_flow("GenericSCDType2")
    stand = Stand(work, flow, ExistingDimensionTable="Dim", DimensionTableSink="Dim")
    stand.create(
        """CREATE TABLE dbo.Dim ([Key] bigint, ID varchar(9), Player varchar(9), Team varchar(9),
           Salary varchar(9), Active int, ActiveStartTime datetime2, ActiveEndTime datetime2)""",
        """INSERT INTO dbo.Dim VALUES (1, 'a', 'Ann', 'Red', '10', 1, '2020-01-01', NULL),
           (2, 'b', 'Bo', 'Red', '20', 1, '2020-01-01', NULL)""",
    )
    stand.put("GenericInput", "ID,Player,Team,Salary\na,Ann,Red,10\nb,Bo,Blue,20\nc,Cy,Red,30\n")
    stand.run()
    old = datetime(2020, 1, 1)
    assert stand.table("Dim", '"Key", ID, Team, Active, ActiveStartTime, ActiveEndTime') == [
        (1, "a", "Red", 1, old, None),
        (2, "b", "Red", 0, old, STARTED),
        (3, "b", "Blue", 1, STARTED, None),
        (4, "c", "Red", 1, STARTED, None),
    ]


def test_a_generic_slowly_changing_dimension_of_type_1(work):
    ends = dict.fromkeys(["ExistingMembers", "sink1", "sink2"], "DimProducts")
    stand = Stand(work, real_flow("scdT1Generic"), **ends)
    # Its update writes every column that it has, those that it only works with too.
    others = "a b c d e f Color StandardCost ListPrice name1"
    others += " businesskey1 businesskey2 surrogatekey2 match"
    stand.create(
        f"""CREATE TABLE dbo.DimProducts (ProductID int, Name varchar(9), ProductNumber varchar(9),
           _Inserted datetime2, _LastUpdated datetime2, DWhash varchar(64),
           {", ".join(f"[{name}] varchar(9)" for name in others.split())})""",
        "INSERT INTO dbo.DimProducts (ProductID, Name, ProductNumber) VALUES (7, 'Nut', 'N-1')",
    )
    stand.put("NewMembers1", "a,b,c,d,e,f\n,N-1,,,,Wing nut\n,B-2,,,,Bolt\n")
    stand.run()
    assert stand.table("DimProducts", "ProductID, ProductNumber, _LastUpdated, DWhash") == [
        (7, "N-1", STARTED, hashlib.sha256(b"Wing nut").hexdigest()),
        (8, "B-2", STARTED, None),
    ]


def test_a_dimension_of_employees(work):
    ends = dict.fromkeys(["DimEmployees", "sinkNew", "sinkUpdates", "sinkInactive"], "Dim")
    stand = Stand(work, real_flow("DimEmployeeLoader2"), **ends)
    stand.create(EMPLOYEES, "INSERT INTO dbo.Dim (EmpID, Region, iscurrent) VALUES (1, 'N', 1)")
    header = "EmpID,Region,Status,Function,Level,Role,StartDate,EndDate\n"
    rows = "1,S,,,,,01/02/2024,\n2,W,,,,,03/04/2024,\n,E,,,,,,\n"
    stand.put("Employees1", header + rows, "SampleData/Emps/today/a.csv")
    stand.run()
    assert stand.table("Dim", "EmpID, Region, StartDate") == [
        (1, "N", None),
        (1, "S", date(2024, 1, 2)),
        (2, "W", date(2024, 3, 4)),
    ]
    assert stand.table("Dim WHERE Region <> 'S'", "EmpID, iscurrent") == [(1, 0), (2, 1)]
    assert not work.files(stand.folder("Employees1"))


def test_facts_are_loaded(work):
    stand = Stand(work, real_flow("DF-FactLoader"), DimEmployee="Dim")
    stand.create(
        EMPLOYEES, "INSERT INTO dbo.Dim (EmpID, Region, iscurrent) VALUES (1, 'N', 0), (1, 'S', 1)"
    )
    rows = "employeeID,Hours,Amount,ProjDate\n1,2,10,mon\n1,3,20,mon\n2,4,40,mon\n"
    stand.put("Facts", rows, "SampleData/Facts/today/a.csv")
    stand.run()
    found = stand.table("writeFactTable", "employeeID, TotalHours, TotalAmount, Region")
    assert found == [(1, 5, 30, "S"), (1, 5, 30, "S"), (2, 4, 40, None)]


def test_a_search_log_is_summed(work):
    stand = Stand(work, real_flow("SearchLog"), headless=True)
    rows = [("2/15", "us", 150), ("2/16", "us", 60), ("2/5", "us", 900), ("2/15", "gb", 200)]
    stand.put("searchLog", "".join(f"1,{d}/2012 1:00 AM,{r},q,{n},u,c\n" for d, r, n in rows))
    stand.run()
    assert stand.table("sinkIntoDW") == [("us", 210)]


def test_likely_duplicates_are_set_apart(work):
    stand = Stand(work, real_flow("dedupeProb2"))
    rows = "1,Robert,Lee,555,10\n2,Rupert,Lee,555,10\n3,Ann,Wu,777,20\n"
    stand.put("sourceName", "Emp ID,First Name,Last Name,Phone No. ,Zip\n" + rows)
    stand.run()
    assert stand.csv("sinkDupes", "acctnum", "matchscore") == [("2", "100")]
    assert stand.csv("sinkNoDupes", "acctnum", "matchscore") == [("1", "50"), ("3", "0")]


def test_distinct_rows(work):
    stand = Stand(work, real_flow("DistinctRows"))
    stand.put("MoviesCSV", MOVIES)
    stand.run()
    found = stand.csv("OutputDistinctData", "movie", "year")
    assert found == [("1", "2009"), ("2", "2009"), ("3", "1940")]


def test_movies_are_ranked_and_upserted(work):
    stand = Stand(work, real_flow("AggregateMoviesDataFlow"))
    stand.create(
        """CREATE TABLE dbo.SinkToDW (PrimaryGenre varchar(9), year varchar(9), AverageRating float,
           HighestRated varchar(9), LowestRated varchar(9), NumberOfMovies bigint)""",
        "INSERT INTO dbo.SinkToDW VALUES ('Drama', '2010', 0, '', '', 0)",
    )
    stand.put("MoviesADLS", MOVIES.replace(" Up ", "Up"))
    stand.run()
    assert stand.table("SinkToDW") == [
        ("Comedy", "2009", 80, "Up", "Big", 2),
        ("Drama", "2010", 50, "Up again", "Up again", 1),
    ]


def test_columns_are_named_by_rules(work):
    stand = Stand(work, real_flow("RuleBasedDynamicColumnNames"))
    stand.put("source1", MOVIES)
    stand.run()
    found = stand.csv("sink1", "title_trimmed", "int_rating")
    assert found == [("Big", "7"), ("Old", ""), ("Up", "8"), ("Up again", "5")]


def test_fixed_widths_are_cut(work):
    stand = Stand(work, real_flow("Fixed Width"), headless=True)
    fields = [
        letter * width for letter, width in zip("abcdefg", (7, 8, 10, 11, 10, 12, 1), strict=True)
    ]
    line = "".join(fields).replace("bb", "b", 1)  # The second and third fields overlap by one.
    stand.put("fixedsource1", line + "\n")
    stand.run()
    assert list(stand.files("sink1")) == ["mysinglefile.csv"]
    assert stand.csv("sink1") == [(line, fields[0], "bbbbbbbc", *fields[2:])]


def test_missing_keys_are_logged(work):
    stand = Stand(work, real_flow("DfLogUnProcessedRecords"))
    stand.put("csvSource", "Cost Center\na\nb\nc\n")
    stand.put("stagingFiles", "Cost Center\nb\n")
    key = "'Cost Center'"
    stand.run(SourceKeyColumn=key, StagingKeyColumn=key, DiffFileName="'diff.csv'")
    assert stand.csv("writeDiffToFile", "Missing Cost Center") == [("a",), ("c",)]


def test_parquet_is_updated(work):
    stand = Stand(work, real_flow("ParquetCrud"))
    stand.put_parquet("PKTable", values("PK", "(2)", "(3)"), "providence-health/input/pk")
    changes = values("PK, col1", "(2, 'new')", "(3, 'new')", "(4, 'new')")
    stand.put_parquet("InputData", changes, "providence-health/input/tables")
    stand.put_parquet("ExistingData", values("PK, col1", "(1, 'old')", "(2, 'old')", "(4, 'old')"))
    stand.run()
    expected = [(1, "old", None), (2, "new", None), (3, "new", None)]
    assert stand.parquet("ParquetCrudOutput") == expected


@pytest.mark.parametrize("place", [GALLERY, "Orbital"])
def test_a_document_goes_to_the_pipeline(work, place):
    stand = Stand(work, real_flow("ReadSpecDocumentFlow", place), "Json")
    documents = [{"name": "a", "steps": [{"on": "x"}]}, {"name": "b", "steps": []}]
    stand.put("source", [documents])
    assert stand.run().output["runStatus"]["output"]["sink"]["value"] == documents


@pytest.mark.parametrize("place", [GALLERY, SAMPLE])
def test_currencies_are_converted(work, place):
    stand = Stand(work, real_flow("Currency Converter", place))
    stand.put("USDCurrency", "Country,CurrentConversionRate\nUSD,2\nEUR,9\n")
    stand.put("CADSource", "CurrentConversionRate,Country\n8.2,CAD\n")
    stand.run()
    assert stand.csv("USDSink", "NewCurrencyRate") == [("3.0",)]
    assert stand.csv("CADSink", "NewCurrencyRate") == [("10.0",)]


@pytest.mark.parametrize(
    ("name", "place"), [("MovieDemo", GALLERY), ("MovieDemo", SAMPLE), ("MovieDemo2", "")]
)
def test_the_year_leaves_a_title(work, name, place):
    stand = Stand(work, real_flow(name, place))
    stand.put("Movies", "movieId,title,genres\n1,Heat (1995),Crime\n")
    stand.run()
    assert stand.csv("Output") == [("1", "Heat ", "Crime", "1995")]


@pytest.mark.parametrize("place", [GALLERY, SAMPLE])
def test_taxi_trips_are_summed(work, place):
    stand = Stand(work, real_flow("TaxiDemo", place))
    trips = ["m,h,V,2013-01-01 10:00:00", "n,h,V,2013-01-02 10:00:00", "o,h,W,2013-01-01 10:00:00"]
    stand.put(
        "TripData",
        "medallion,hack_license,vendor_id,pickup_datetime,trip_distance\n"
        + "".join(f"{trip},1.25\n" for trip in trips),
    )
    stand.put(
        "TripFare",
        "medallion, hack_license, vendor_id, pickup_datetime, payment_type, total_amount\n"
        + f"{trips[0]},CSH,10.25\n{trips[1]},CSH,4.5\n",
    )
    stand.run()
    vendors = stand.csv("VendorStatsSink", "vendor_id", "trip_distance", "TotalTripFare")
    assert vendors == [("V", "2.5", "14.75")]
    days = stand.csv("DayStatsSink", "DayOfTheWeek", "average_fare")
    assert days == [("3", "10.25"), ("4", "4.5")]
    assert stand.csv("TotalPaymentByPaymentType", " total_amount_total") == [("15.0",)]


def test_storage_is_counted(work):
    stand = Stand(work, real_flow("DF_Capacity_Scenario"))
    stand.put("ReadSites", [{"Id": "s", "RootWeb": {"Title": "Home"}}], "sites/d/r/a.json")
    files = [{"SiteId": "s", "Extension": "pdf", "SizeInBytes": size} for size in (3, 4)]
    stand.put("ReadFiles", files, "files/d/r/a.json")
    stand.run(Date="'d'", RunId="'r'")
    (site,) = stand.documents("WriteSites")
    assert (site["SiteId"], site["SiteName"]) == ("s", "Home")
    assert stand.documents("WriteFiles") == [
        {"Extension": "pdf", "SiteId": "s", "FileCount_BySite": 2, "SizeInBytes": 7}
    ]


def test_accounts_are_looked_up(work):
    stand = Stand(work, real_flow("FOCDSAccountBootstrapDataFlow"))
    customers = "CUSTOMERACCOUNT,CUSTOMERGROUPID,DataAreaId\nA,g,us\nB,g,de\n"
    stand.put("FinOpsCustomers", customers, "01-CustomersV3Export-Customers V3.csv")
    stand.put("CDSCompanies", "cdm_companycode,cdm_companyid\nus,1\n", "CDSCompanies.csv")
    groups = "msdyn_groupid,msdyn_customergroupidCE,msdyn_companyCE\ng,G1,1\n"
    stand.put("CDSCustomerGroups", groups, "02_02_CDSCustomerGroups.csv")
    stand.put("CDSAccountsExport01", "accountnumber,accountid\nA,id-a\n")
    stand.run()
    found = stand.csv("AccountsReadyForCDSImport", "msdyn_customergroupidCE", "CEAccountId")
    assert found == [("", "00000000-0000-0000-0000-000000000000"), ("G1", "id-a")]


def test_text_is_cut_into_files(work):
    stand = Stand(work, real_flow("PartitionBySize_csv"))
    stand.put("InputFile", "n\n1\n2\n3\n4\n")
    stand.run(FileName="'t.csv'", Partition=2)
    assert list(stand.files("PartitionFile")) == ["t1.csv", "t2.csv"]
    assert stand.csv("PartitionFile") == [("1",), ("2",), ("3",), ("4",)]


def test_parquet_is_cut_into_files(work):
    stand = Stand(work, real_flow("PartitionBySize_parquet"))
    stand.put_parquet("InputFile", "FROM range(4)")
    stand.run(FileName="'t.parquet'", Partition=2)
    assert list(stand.files("PartitionFile")) == ["t1.parquet", "t2.parquet"]
    assert stand.parquet("PartitionFile") == [(0,), (1,), (2,), (3,)]


def chunk(number, *documents):
    return {"chunks": number, "documents": list(documents)}


def test_reviews_are_put_in_chunks(work):
    stand = Stand(work, real_flow("PrepareData"))
    stand.put("ReviewsCSV", "reviews_text\na\nb\nc\nd\ne\n", "input/a.csv")
    stand.run(runId="'r'")
    a, b, c, d, e = ({"id": n, "text": text} for n, text in enumerate("abcde", 1))
    assert stand.documents("Stage1Sink") == [chunk(0, d), chunk(1, a, e), chunk(2, b), chunk(3, c)]
    assert list(work.files(stand.folder("ReviewsCSV"))) == ["wip/r/a.csv"]


ENGLISH = {"id": 1, "text": "good", "language": "en"}
FRENCH = {"id": 2, "text": "bon", "language": "fr"}


def test_reviews_are_parted_by_language(work):
    stand = Stand(work, real_flow("PrepforTranslate"))
    found = [
        {"id": n, "detectedLanguage": {"iso6391Name": name}} for n, name in ((1, "en"), (2, "fr"))
    ]
    stand.put("LangInfo", [{"documents": found}, {"documents": []}], "stage2/a.json")
    stand.put("PreparedData", [chunk(1, ENGLISH, FRENCH)], "stage1/a.json")
    stand.run()
    assert stand.documents("EnglishSink") == [chunk(1, ENGLISH)]
    assert stand.documents("OtherLangSink") == [chunk(1, FRENCH)]


def test_translations_meet_their_reviews_by_order(work):
    stand = Stand(work, real_flow("PrepSentiment"))
    stand.put("English", [chunk(1, ENGLISH)], "english/a.json")
    stand.put("Other", [chunk(1, FRENCH, FRENCH | {"id": 3, "text": "mal"})], "other/a.json")
    translations = [{"translations": [{"text": text}]} for text in ("fine", "bad")]
    stand.put("Translated", translations, "translated/a.json")
    stand.run()
    texts = [ENGLISH | {"id": n, "text": text} for n, text in ((2, "fine"), (3, "bad"))]
    assert stand.documents("TARequests") == [chunk(1, *texts, ENGLISH)]


def put_analyses(stand):
    sentence = {"text": "s", "aspects": [{"text": "bed"}, {"text": "view"}]}
    stand.put("opinions", [{"documents": [{"id": 2, "sentiment": "+", "sentences": [sentence]}]}])
    stand.put("stage3", [ENGLISH, FRENCH | {"translated_text": "fine"}], "stage3/a.json")
    stand.put("rawdata", "city\nOslo\nNice\n", "wip/r/a.csv")
    stand.put("keyphrases", [{"documents": [{"id": 2, "keyPhrases": ["bed", "view"]}]}])
    entity = {"category": "Place", "subcategory": "City", "text": "Nice"}
    stand.put("entites", [{"documents": [{"id": 2, "entities": [entity]}]}])


def test_analyses_fill_new_tables(work):
    stand = Stand(work, real_flow("WriteOutputsToSQL_New"))
    put_analyses(stand)
    stand.run(runId="'r'")
    assert stand.table("ReviewsTableNew", "id, city, language") == [
        (1, "Oslo", "en"),
        (2, "Nice", "fr"),
    ]
    assert stand.table("TranslatedTextTable") == [("bon", "fine", "fr", 2)]
    assert stand.table("KeyPhraseTable") == [(1, "bed"), (2, "view")]
    assert stand.table("aspects", "aspect_id, aspect_text, review_id") == [
        (1, "bed", 2),
        (2, "view", 2),
    ]
    assert stand.table("EntityTable") == [("Place", "City", "Nice", 1)]


def test_analyses_are_added_after_cached_keys(work):
    stand = Stand(
        work,
        real_flow("WriteOutputsToSQL"),
        **dict.fromkeys(["keyphraselookup", "KeyPhraseTable"], "CFA_KeyPhrases"),
        **dict.fromkeys(["entitieslookup", "EntityTable"], "CFA_Entities"),
    )
    stand.create(
        "CREATE TABLE dbo.CFA_KeyPhrases (id bigint, key_phrase varchar(9))",
        "INSERT INTO dbo.CFA_KeyPhrases VALUES (40, 'bed')",
        "CREATE TABLE dbo.CFA_Reviews (id bigint)",
        "INSERT INTO dbo.CFA_Reviews VALUES (100)",
        """CREATE TABLE dbo.CFA_Entities (category varchar(9), subcategory varchar(9),
           entity varchar(9), id bigint)""",
    )
    put_analyses(stand)
    stand.run(runId="'r'")
    assert stand.table("ReviewsTable", "id, city") == [(101, "Oslo"), (102, "Nice")]
    assert stand.table("CFA_KeyPhrases") == [(40, "bed"), (41, "view")]
    assert stand.table("ReviewKeyPhraseTable") == [(41, 102)]
    assert stand.table("CFA_Entities") == [("Place", "City", "Nice", 2)]


ADDRESS = "City text, StateProvince text, CountryRegion text, PostalCode text"
ADVENTURE_WORKS = f"""
CREATE TABLE dbo.CustomerData (CustomerKey int, CustomerId text, Customer text, {ADDRESS});
INSERT INTO dbo.CustomerData VALUES (1, 'C1', 'Old name', 'Nice', 'PACA', 'FR', '06'),
  (2, 'C2', 'Bo', 'Oslo', NULL, 'NO', '01'), (1, 'C1', 'Ann', 'Nice', 'PACA', 'FR', '06');
CREATE TABLE dbo.Reseller (ResellerKey int, ResellerId text, Reseller text, BusinessType text,
  {ADDRESS});
INSERT INTO dbo.Reseller VALUES (5, 'R5', 'Shop', 'Retail', 'Bern', 'BE', 'CH', '30');
CREATE TABLE dbo.SalesTerritory (SalesTerritoryKey int, Region text, Country text, [Group] text);
INSERT INTO dbo.SalesTerritory VALUES (3, 'Alps', 'CH', 'Europe');
CREATE TABLE dbo.ProductData (ProductKey int, SKU text, Product text, Category text,
  ListPrice money);
INSERT INTO dbo.ProductData VALUES (7, 'S7', 'Bell', 'Parts', 2.5);
CREATE TABLE dbo.SalesOrder (SalesOrderLineKey int, SalesOrder text);
INSERT INTO dbo.SalesOrder VALUES (91, 'SO9');
CREATE TABLE dbo.Sales (SalesOrderLineKey int, ProductKey int, CustomerKey int, ResellerKey int,
  SalesTerritoryKey int, OrderQuantity int);
INSERT INTO dbo.Sales VALUES (91, 7, 2, 5, 3, 4)
"""
KEYED_TARGETS = """
CREATE TABLE dbo.ChannelType (ChannelTypeId bigint, ChannelTypeName text);
INSERT INTO dbo.ChannelType VALUES (8, 'Web');
CREATE TABLE dbo.Country (CountryId bigint, IsoCountryName text);
CREATE TABLE dbo.Location (LocationId bigint, LocationCity text, LocationState text,
  CountryId bigint, LocationZip text)
"""


def test_the_fourteen_flows_of_adventure_works_run_in_their_own_pipelines(work):
    work.put({"adworks.sql": ADVENTURE_WORKS, "adworkstarget.sql": KEYED_TARGETS}, "local")
    template = real_flow("Territory_DataFlow1").path
    work.haul("run", template, "StartingPipeline", *LOCAL).expect(0)
    expected = {
        "IndividualCustomer": ("*", [(1, "Ann"), (2, "Bo")]),
        "ChannelType": ("*", [(8, "Web"), (9, "Retail")]),
        "Territory": ("*", [("Europe", "CH", "Alps", 3)]),
        "Channel": ("*", [(5, "R5", "Shop", 3, 9)]),
        "Country": ("*", [(1, "FR"), (2, "NO"), (3, "CH")]),
        "Location": (
            "LocationId, LocationCity, CountryId",
            [(1, "Nice", 1), (2, "Oslo", 2), (3, "Bern", 3)],
        ),
        "Customer": ("*", [(1, "C1", 1), (2, "C2", 2)]),
        "Transaction": ("*", [("SO9", 2, 5)]),
        "Item": ("ItemSku, ListPrice", [("S7", 2.5)]),
        "ProductCategoryDim": ("ProductId, Category", [(7, "Parts")]),
        "Product": ("*", [(7, "S7", "Bell", None)]),
        "TransactionLineItem": ("TransactionId, ProductId, Quantity", [("SO9", 7, 4)]),
    }
    for table, (columns, rows) in expected.items():
        query = f'SELECT {columns} FROM dbo."{table}"'
        assert rows_in(work.root / "local/adworkstarget.duckdb", query) == rows, table
