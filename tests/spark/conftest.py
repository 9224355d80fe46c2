import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _needs_spark():
    if "HAUL_SPARK_ENV" not in os.environ:
        pytest.skip("it needs the Spark of ./dev test --spark and ./dev spark")


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """One local session for all the tests that compare haul with Spark, since a JVM is costly.

    A test that needs other SQL settings takes `spark.newSession()`.
    """
    from pyspark.sql import SparkSession  # Not at the top, so that the tests can skip without it.

    home = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.local.dir": str(home),
        "spark.log.level": "ERROR",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(home / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        # Short runs gain nothing from the optimising compiler.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()
