package io.skim.benchmarks.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Clicks that nobody sorted, and their products and users, written with Spark's defaults. */
public record Shop(Path directory) implements Tables {
  public static final int USERS = 2_000_000;
  public static final int BRANDS = 500;
  public static final int TAGS = 2_000;

  /** A URL names one of this many categories. */
  public static final int CATEGORIES = 97;

  private static final int DAYS = 24;
  private static final int CLICKS_PER_DAY = 500_000;
  private static final int PRODUCTS = 50_000;
  private static final long START_MICROS = 1_704_067_200_000_000L;
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  public static Shop in(Path data) {
    return new Shop(data.resolve("shop"));
  }

  @Override
  public List<String> names() {
    return List.of("clicks", "products", "users");
  }

  @Override
  public void generate(SparkSession spark) throws IOException {
    Generated.once(
        table("clicks"),
        path -> Generated.defaultWriter(clicks(spark)).partitionBy("day").parquet(path.toString()));
    Generated.once(
        table("products"),
        path -> Generated.defaultWriter(products(spark)).parquet(path.toString()));
    Generated.once(
        table("users"), path -> Generated.defaultWriter(users(spark)).parquet(path.toString()));
  }

  private static Dataset<Row> clicks(SparkSession spark) {
    return spark
        .range(0, DAYS * CLICKS_PER_DAY, 1, DAYS)
        .selectExpr("id", "id DIV " + CLICKS_PER_DAY + " AS day", skewed(1, 12_000) + " AS item")
        .selectExpr(
            "md5(CAST(id AS STRING)) AS click_id",
            "timestamp_micros(%s + day * %s + %s) AS ts"
                .formatted(START_MICROS, MICROS_PER_DAY, uniform(2, MICROS_PER_DAY)),
            uniform(3, USERS) + " AS user_id",
            "CAST(%s AS INT) AS product_id".formatted(uniform(4, PRODUCTS)),
            "concat('k', %s) AS kind".formatted(skewed(5, 40)),
            "concat('country-', %s) AS country".formatted(skewed(6, 60)),
            "concat('https://shop', item %% 5, '.example.com/', item %% %s, '/item-', item) AS url"
                .formatted(CATEGORIES),
            "IF(%s = 0, NULL, CAST(%s / 100 AS DECIMAL(9, 2))) AS amount"
                .formatted(uniform(7, 10), uniform(8, 100_000)),
            "CAST(1 + %s AS INT) AS quantity".formatted(uniform(9, 20)),
            skewed(10, 100_000) + " AS latency",
            "named_struct('os', concat('os-', %s), 'version', CAST(%s AS INT)) AS device"
                .formatted(uniform(11, 5), uniform(12, 30)),
            "slice(array(%s, %s, %s), 1, CAST(1 + %s AS INT)) AS tags"
                .formatted(tag(13), tag(14), tag(15), uniform(16, 3)),
            "CAST(day AS INT) AS day");
  }

  private static Dataset<Row> products(SparkSession spark) {
    return spark
        .range(0, PRODUCTS, 1, 1)
        .selectExpr(
            "CAST(id AS INT) AS product_id",
            "concat('brand-', %s) AS brand".formatted(uniform(17, BRANDS)));
  }

  /** Every number below {@link #USERS} is a user, so each click has exactly one. */
  private static Dataset<Row> users(SparkSession spark) {
    return spark
        .range(0, USERS, 1, 2)
        .selectExpr(
            "id AS user_id",
            "concat(md5(concat('user-', id)), '@example.com') AS email",
            "concat('plan-', %s) AS plan".formatted(uniform(18, 4)));
  }

  private static String tag(int seed) {
    return "concat('tag-', %s)".formatted(uniform(seed, TAGS));
  }

  /** From 0 to below the bound. Columns of different seeds are independent. */
  private static String uniform(int seed, long bound) {
    return "pmod(xxhash64(id, %s), %s)".formatted(seed, bound);
  }

  /** From 1 to below the bound, and the smaller the more frequent. */
  private static String skewed(int seed, int bound) {
    long steps = 1L << 40;
    return "CAST(floor(pow(%s, %s / %s)) AS INT)".formatted(bound, uniform(seed, steps), steps);
  }
}
