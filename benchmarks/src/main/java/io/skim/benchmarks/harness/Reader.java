package io.skim.benchmarks.harness;

import java.util.Locale;
import java.util.Map;

/** A way to read Parquet files. In Spark, that is a format and the settings that go with it. */
public enum Reader {
  SPARK("Spark", "parquet", Map.of()),
  V2(
      "Spark V2",
      "parquet",
      Map.of(
          "spark.sql.sources.useV1SourceList", "", "spark.sql.parquet.aggregatePushdown", "true")),
  ICEBERG("Iceberg", "iceberg", Map.of()),
  COMET("Comet", "parquet", Map.of("spark.comet.enabled", "true")),
  BOTH(
      "skim + Comet",
      "skim",
      Map.of("spark.comet.enabled", "true", "spark.skim.rules.enabled", "true")),
  SKIM("skim", "skim", Map.of("spark.skim.rules.enabled", "true")),
  /** No reader of Spark's: it shows what is possible without Spark. See {@link DuckDb}. */
  DUCKDB("DuckDB", "parquet", Map.of());

  private final String label;
  private final String format;

  @SuppressWarnings("ImmutableEnumChecker") // Always a Map.of.
  private final Map<String, String> settings;

  Reader(String label, String format, Map<String, String> settings) {
    this.label = label;
    this.format = format;
    this.settings = settings;
  }

  public String label() {
    return label;
  }

  public boolean usesSkim() {
    return this == SKIM || this == BOTH;
  }

  String format() {
    return format;
  }

  Map<String, String> settings() {
    return settings;
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
