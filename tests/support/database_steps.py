"""What the files of the databases' conformance suite share."""

from support import duck
from support.activities import activity
from support.databases.base import Table
from support.factory import PARQUET, TEXT, at, reference

T = Table("t")
ONE_FILE = PARQUET | at(file="a.parquet")
WITH_NULLS = TEXT | {"nullValue": "NULL"}  # By default, empty text in a file is NULL.
SKIPPING = {"enableSkipIncompatibleRow": True}
VERIFIED = {"validateDataConsistency": True}
GUID = "0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9"
ODD_TEXT = 'it\'s \\ "Größe"\n\t李 🚚 ; -- ?'


def lines(header, rows):
    return header + "\n" + "".join(f"{row}\n" for row in rows)


def counts(run):
    return [run.output.get(key, 0) for key in ("rowsRead", "rowsCopied", "rowsSkipped")]


def verdict(run):
    return run.output["dataConsistencyVerification"]["VerificationResult"]


def upsert(*keys, **more):
    settings = {"keys": list(keys)} if keys else {}
    return {"writeBehavior": "upsert", "upsertSettings": settings, **more}


def extract(db, dataset=T, **settings):
    """Copies to Parquet, and gives the rows in order."""
    db.copy(dataset, ONE_FILE, **settings).expect(0)
    return duck.query(f"FROM {duck.scan(db.work.sink / 'a.parquet')} ORDER BY 1 NULLS FIRST")


def act(db, kind, table=None, **properties):
    """Runs one activity on a dataset."""
    factory = db.factory()
    dataset = db.add_dataset(factory, "Data", table)
    factory.activities.append(activity("Act", kind, dataset=dataset, **properties))
    return db.play(factory)


def script(db, *scripts, **settings):
    step = activity("Act", "Script", scripts=list(scripts), **settings)
    return db.play(db.factory(step | {"linkedServiceName": reference("Db", "LinkedService")}))
