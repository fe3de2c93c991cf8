"""A Spark build of 1e8 keys at 1e-4 beside Spark's own `stat.bloomFilter`."""

import os
import sys
import time

from pyspark.sql import SparkSession

import bitsieve.spark
from harness import faster

KEYS = 100_000_000
RATE = 1e-4


def main() -> None:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.driver.memory": "8g",
        "spark.driver.maxResultSize": "4g",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        # By default Spark silently stops at 2^26 bits, far short of the rate.
        "spark.sql.optimizer.runtime.bloomFilter.maxNumBits": str(1 << 32),
        "spark.sql.optimizer.runtime.bloomFilter.maxNumItems": str(KEYS),
    }
    spark = SparkSession.builder.master("local[2]").config(map=dict(settings)).getOrCreate()
    for what, expression, rule in (
        ("integers", "id * 7919", "int"),
        ("strings", "concat('user', id, '@example.io')", "text"),
    ):
        for keys in (KEYS // 100, KEYS):  # The first round warms up.
            df = spark.range(keys, numPartitions=2).selectExpr(f"{expression} as k")
            start = time.perf_counter()
            bitsieve.spark.build(df, "k", "spark.bsf", fpr=RATE, key=rule)
            middle = time.perf_counter()
            theirs = df._jdf.stat().bloomFilter("k", keys, RATE)  # PySpark has no wrapper for it.
            end = time.perf_counter()
            if theirs.bitSize() < 19 * keys:
                raise RuntimeError("Spark's filter is too small for the rate")
        faster(f"Spark build, {what}", middle - start, end - middle)


if __name__ == "__main__":
    main()
