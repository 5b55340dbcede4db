"""A day's work of a data engineer, with the format's name as a parameter.

Usage: daily_job.py RESULT_FILE ROOT...

Under each root it runs once with "parquet" and once with "skim", and writes what each run left and
reported to the file as JSON.
"""

import json
import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def orders(spark: SparkSession, start: int, end: int) -> DataFrame:
    return spark.range(start, end, numPartitions=2).selectExpr(
        "id",
        "pmod(hash(id), 50) AS customer",
        "CAST(id % 997 / 10 AS DECIMAL(9, 2)) AS amount",
        "timestamp_seconds(1700000000 + id) AS ts",
        "CAST(id DIV 500 AS INT) AS day",
    )


def text(rows: DataFrame) -> list[str]:
    return sorted("|".join(map(str, row)) for row in rows.collect())


def run(spark: SparkSession, fmt: str, root: str) -> dict[str, list[str]]:
    spark.sql(f"CREATE DATABASE {fmt}_shop LOCATION '{root}/warehouse'")
    spark.sql(f"USE {fmt}_shop")
    raw, sales, large = f"{root}/raw", f"{root}/sales", f"{root}/large"

    def stream() -> None:
        arriving = spark.readStream.format(fmt).schema(orders(spark, 0, 1).schema).load(raw)
        sink = arriving.where("amount > 90").writeStream.format(fmt)
        sink = sink.option("checkpointLocation", f"{root}/checkpoint").trigger(availableNow=True)
        sink.start(large).awaitTermination()

    # Load and append. Parquet ignores clusterBy.
    orders(spark, 0, 1000).write.format(fmt).partitionBy("day").save(raw)
    loaded = spark.read.format(fmt).load(raw).write.format(fmt).partitionBy("day")
    loaded.options(path=sales, clusterBy="customer, amount", maxRecordsPerFile=300).saveAsTable("sales")
    stream()
    late = orders(spark, 1000, 1500)
    late.write.format(fmt).partitionBy("day").mode("append").save(raw)
    late.write.format(fmt).partitionBy("day").mode("append").saveAsTable("sales")
    stream()

    # Correct one day from the table itself, and another from the raw files.
    spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
    corrected = spark.table("sales").where("day = 1").withColumn("amount", F.col("amount") * 2)
    corrected.write.format(fmt).mode("overwrite").insertInto("sales")
    spark.conf.unset("spark.sql.sources.partitionOverwriteMode")
    spark.sql(
        f"""INSERT OVERWRITE sales PARTITION (day = 0)
            SELECT id, customer, amount, ts FROM {fmt}.`{raw}` WHERE day = 0 AND customer < 25"""
    )

    # Join and report.
    customers = spark.range(50, numPartitions=1).selectExpr("id AS customer", "id % 3 AS region")
    customers.write.format(fmt).bucketBy(2, "customer").saveAsTable("customers")
    spark.sql(
        f"""CREATE TABLE report USING {fmt} AS
            SELECT region, day, count(*) AS orders, sum(amount) AS amount, max(ts) AS latest
            FROM sales JOIN customers USING (customer) GROUP BY region, day"""
    )

    tables = {name: text(spark.table(name)) for name in ("sales", "customers", "report")}
    tables["partitions"] = text(spark.sql("SHOW PARTITIONS sales"))
    tables["lookup"] = text(spark.table("sales").where("customer = 7 AND amount < 50"))
    tables["large"] = text(spark.read.format(fmt).load(large))
    tables["sales as Parquet"] = text(spark.read.parquet(sales))
    tables["plan"] = text(spark.sql("EXPLAIN SELECT * FROM sales"))
    spark.sql("USE default")
    spark.sql(f"DROP DATABASE {fmt}_shop CASCADE")
    return tables


def main() -> None:
    spark = SparkSession.builder.getOrCreate()
    results = {
        root: {fmt: run(spark, fmt, f"{root}/{fmt}") for fmt in ("parquet", "skim")}
        for root in sys.argv[2:]
    }
    spark.stop()
    with open(sys.argv[1], "w", encoding="utf-8") as out:
        json.dump(results, out)


if __name__ == "__main__":
    main()
