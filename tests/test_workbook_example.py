"""The example of docs/excel.md does what that says."""

import shutil

from support import duck
from support.workspace import CHECKOUT

EXAMPLE = CHECKOUT / "examples/workbook"


def test_the_sheet_becomes_typed_parquet(work):
    shutil.copytree(EXAMPLE / "data", work.root / "demo")
    work.haul("run", EXAMPLE, "--local", "demo").expect(0)
    assert duck.table_of(work.root / "demo/Lake/curated/sales.parquet") == {
        "columns": {
            "day": "DATE",
            "postcode": "VARCHAR",
            "units": "INTEGER",
            "total": "DECIMAL(9,2)",
        },
        "rows": [
            ["2026-01-12", "01067", "3", "59.70"],
            ["2026-02-03", "80331", "12", "1204.00"],
            ["2026-03-30", "20095", None, "0.07"],
        ],
    }
