"""The pipelines of examples/warehouse do what the manual says they do."""

import json
import shutil
from datetime import date
from decimal import Decimal

import pytest

from support import duck
from support.dataverse import TOKEN, Dataverse
from support.warehouse import rows_in
from support.workspace import CHECKOUT

EXAMPLE = CHECKOUT / "examples/warehouse"
CUSTOMERS = [(1, "Ada", None), (2, "Björn", ""), (3, "Chen", "Ring twice.\nThen wait.")]


class Demo:
    def __init__(self, work):
        self.work = work
        self.folder = work.root / "demo"
        shutil.copytree(EXAMPLE / "data", self.folder)

    def run(self, *arguments, **options):
        command = ["run", EXAMPLE, *arguments, "--local", "demo", "--json"]
        return self.work.haul(*command, **options).expect(0)

    def rows(self, table, columns="*", database="Warehouse"):
        return rows_in(self.folder / f"{database}.duckdb", f"SELECT {columns} FROM {table}")


@pytest.fixture
def demo(work):
    return Demo(work)


def test_load_sales_twice_gives_the_same_table(demo):
    for _ in range(2):
        output = demo.run("LoadSales").output
        assert (output["haul"]["loadMethod"], output["rowsSkipped"]) == ("COPY", 1)
        assert demo.rows("stg.FactSales") == [
            (1, date(2026, 3, 1), "M4", Decimal("12.50")),
            (2, date(2026, 3, 1), "M6", Decimal("7.25")),
            (4, date(2026, 3, 2), "M8", None),
        ]


def test_stage_customers(demo):
    assert demo.run("StageCustomers").output["haul"]["loadMethod"] == "staged COPY"
    assert demo.rows("stg.Customer") == CUSTOMERS
    assert demo.work.files("demo/Lake/scratch") == {}


def test_upsert_customers(demo):
    for expected in [(1, 2), (3, 0)]:
        figures = demo.run("UpsertCustomers").output["haul"]
        assert (figures["rowsUpdated"], figures["rowsInserted"]) == expected
        assert demo.rows("dbo.DimCustomer") == [*CUSTOMERS, (9, "Ida", "No longer in the shop")]


def test_daily_orders(demo):
    first = demo.run("DailyOrders")
    second = demo.run("DailyOrders", "-p", "day=2026-03-02")
    landed = demo.folder / "Lake/raw/orders/2026/03/02/orders.parquet"
    assert duck.rows_of(landed) == [["13", "3", "2026-03-02", "3.10"]]
    assert demo.rows("dbo.DailyRevenue") == [
        (date(2026, 3, 1), 1, Decimal("19.75")),
        (date(2026, 3, 1), 2, Decimal("100.00")),
        (date(2026, 3, 2), 3, Decimal("3.10")),
    ]
    assert demo.rows("dbo.LoadLog") == sorted([(first.json["runId"], 3), (second.json["runId"], 1)])


def test_sum_up_customers(demo):
    chen = (3, "Chen", 1, Decimal("3.10"), date(2026, 3, 2))
    demo.run("SumUpCustomers", "-p", "since=2026-03-02")
    assert demo.rows("dbo.CustomerRevenue") == [chen]
    figures = demo.run("SumUpCustomers").output["runStatus"]["metrics"]["Revenue"]["haul"]
    assert figures["loadMethod"] == "staged COPY"
    assert (figures["rowsUpdated"], figures["rowsInserted"]) == (1, 2)
    assert demo.rows("dbo.CustomerRevenue") == [
        (1, "Ada", 2, Decimal("19.75"), date(2026, 3, 1)),
        (2, "Björn", 1, Decimal("100.00"), date(2026, 3, 1)),
        chen,
    ]
    assert demo.work.files("demo/Lake/scratch") == {}


@pytest.mark.parametrize(
    ("pipeline", "tables"),
    [
        ("UnitsByName", ["businessunit", "businessunit_text"]),
        ("UnitsByMapping", ["Unit", "UnitText"]),
        ("UnitsByMetadata", ["Unit", "UnitText"]),
    ],
)
def test_business_units_go_into_a_guid_and_into_text(demo, pipeline, tables):
    units = [
        ("0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9", "Nord"),
        ("f9e8d7c6-b5a4-9382-7160-5f4e3d2c1b0a", "Süd"),
    ]
    with Dataverse() as dataverse:
        dataverse.rows = [{"businessunitid": key, "name": name} for key, name in units]
        binding = {"Crm": {"typeProperties": {"serviceUri": dataverse.url}}}
        demo.work.put({"crm.json": json.dumps({"linkedServices": binding})}, ".")
        demo.run(pipeline, "--bindings", "crm.json", environment={"HAUL_TOKEN_127_0_0_1": TOKEN})
    for table in tables:
        assert demo.rows(f"crm.{table}", "COLUMNS(*)::VARCHAR", "Shop") == units
