"""On real Spark, with two executor processes."""

import os
import signal
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import bitsieve
import bitsieve.spark
from support import content


@pytest.fixture(scope="module")
def spark():
    import pyspark

    os.environ.update(
        PYSPARK_PYTHON=sys.executable,
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_HOME=os.path.dirname(pyspark.__file__),
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.task.maxFailures": "3",
        "spark.shuffle.io.maxRetries": "0",
        "spark.speculation": "true",
        "spark.speculation.quantile": "0.3",
        "spark.speculation.multiplier": "1",
    }
    session = (
        SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()
    )
    yield session
    session.stop()


def test_a_build_survives_a_killed_executor_and_gives_the_same_bytes(spark):
    marker = os.path.abspath("killed")

    def kill_own_executor_once(batches):
        for batch in batches:
            if batch.column(0)[0].as_py() >= 200_000 and not os.path.exists(marker):
                ancestor = os.getpid()
                while (
                    b"CoarseGrainedExecutorBackend"
                    not in Path(f"/proc/{ancestor}/cmdline").read_bytes()
                ):
                    ancestor = int(
                        Path(f"/proc/{ancestor}/stat").read_text().rsplit(")")[-1].split()[1]
                    )
                Path(marker).touch()
                os.kill(ancestor, signal.SIGKILL)
            yield batch

    numbers = spark.range(300_000, numPartitions=6).mapInArrow(kill_own_executor_once, "id long")
    df = numbers.selectExpr("if(id % 1000 = 0, null, concat(' kéy', id % 250000)) as k")
    assert bitsieve.spark.build(df, "k", "f", fpr=1e-3, slices=7).keys == 249_750
    bitsieve.build("one", (f"kéy{n}" for n in range(250_000) if n % 1000), fpr=1e-3)
    assert content("f") == content("one")
    assert sorted(os.listdir()) == ["f", "killed", "one"]


def test_a_static_build_gives_the_same_bytes(spark):
    df = spark.range(700_000, numPartitions=3).selectExpr("id % 600000 as k")
    assert bitsieve.spark.build(df, "k", "f", kind="static", key="int", slices=4).keys == 600_000
    bitsieve.build("one", range(600_000), kind="static", key="int")
    assert content("f") == content("one")
    assert df.where(bitsieve.spark.contains("f", "k")).count() == 700_000


def test_a_failed_job_keeps_the_old_file(spark):
    bitsieve.build("f", ["old"])
    old = content("f")
    with pytest.raises(Exception, match="is not an integer"):
        bitsieve.spark.build(spark.sql("select 'x' as k"), "k", "f", key="int")
    assert content("f") == old
    assert os.listdir() == ["f"]


@pytest.mark.parametrize("as_before_4_1", [False, True])
def test_a_column_filters_by_a_file(spark, monkeypatch, as_before_4_1):
    if as_before_4_1:
        monkeypatch.delattr("pyspark.sql.functions.arrow_udf", raising=False)
    bitsieve.build("f", [2**62 + 1, 7], key="int", fpr=1e-9)
    df = spark.createDataFrame([(2**62 + 1,), (2**62,), (None,), (7,)], "k long")
    present = bitsieve.spark.contains("f", "k")
    assert [row.k for row in df.where(present).collect()] == [2**62 + 1, 7]
    assert [row.k for row in df.where(~present).collect()] == [2**62]
    bitsieve.build("g", [b"\xff", "7"], key="bytes", fpr=1e-9)
    df = spark.sql("values (x'ff', '7', 7), (null, null, null), (x'fe', '8', 8)").coalesce(1)
    answers = df.select(*(bitsieve.spark.contains("g", name) for name in df.columns)).collect()
    assert [set(row) for row in answers] == [{True}, {None}, {False}]
