package io.skim.spark.internal.settings;

import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.spark.network.util.JavaUtils;

/** The settings. Each is a session setting {@code spark.skim.*}, and a camelCase read option. */
public enum Setting {
  RULES("rules.enabled", Type.SWITCH, "true"),
  STATISTICS("statistics.enabled", Type.SWITCH, "true"),
  PAGE_INDEX("pageIndex.enabled", Type.SWITCH, "true"),
  DICTIONARY("dictionary.enabled", Type.SWITCH, "true"),
  BLOOM_FILTER("bloomFilter.enabled", Type.SWITCH, "true"),
  DECODER("decoder.enabled", Type.SWITCH, "true"),
  DICTIONARY_FILTERS("dictionaryFilters.enabled", Type.SWITCH, "true"),
  DICTIONARY_FUNCTIONS("dictionaryFunctions.enabled", Type.SWITCH, "true"),
  LATE_MATERIALIZATION("lateMaterialization.enabled", Type.SWITCH, "true"),
  AGGREGATES("aggregates.enabled", Type.SWITCH, "true"),
  PAGE_PARTIALS("pagePartials.enabled", Type.SWITCH, "true"),
  MAX_PARTIALS_BYTES("pagePartials.maxBytes", Type.BYTES, "16m"),
  LIMIT("limit.enabled", Type.SWITCH, "true"),
  TOP_N("topN.enabled", Type.SWITCH, "true"),
  TOP_N_THRESHOLD("topN.threshold.enabled", Type.SWITCH, "true"),
  JOIN_KEYS("joinKeys.enabled", Type.SWITCH, "true"),
  SHUFFLE_KEYS("joinKeys.shuffles.enabled", Type.SWITCH, "true"),
  MIN_SCAN_BYTES("joinKeys.shuffles.minScanBytes", Type.BYTES, "8m"),
  MAX_KEY_BLOOM_BYTES("joinKeys.maxBloomBytes", Type.BYTES, "16m"),
  CODE_REUSE("codeReuse.enabled", Type.SWITCH, "true"),
  COMET("comet.enabled", Type.SWITCH, "true"),
  HAND_OVER("comet.handOver.enabled", Type.SWITCH, "true"),
  MIN_HAND_OVER_BYTES("comet.handOver.minBytes", Type.BYTES, "8m"),
  MAX_RANGES("joinKeys.maxRanges", Type.COUNT, "10000"),
  DRIVER_LISTING("driverListing.enabled", Type.SWITCH, "true"),
  CACHE_BYTES("footerCache.maxBytes", Type.BYTES, "128m"),
  MAX_DRIVER_FOOTERS("footers.maxOnDriver", Type.COUNT, "512"),
  MAX_PLAN_FOOTERS("footers.maxPerPlan", Type.COUNT, "200000"),
  REPLACE_PARQUET("replaceParquet", Type.SWITCH, "false"),
  INDEX("index.enabled", Type.SWITCH, "true"),
  INDEX_LOCATION("indexLocation", Type.TEXT, ""),
  MAX_DRIVER_BLOOM_BYTES("index.maxBloomBytesOnDriver", Type.BYTES, "128m");

  /** What a value looks like. */
  enum Type {
    SWITCH("true or false"),
    COUNT("a whole number from 1 to 2147483647"),
    BYTES("a size such as 0, 512k or 128m"),
    TEXT("any text");

    final String expected;

    Type(String expected) {
      this.expected = expected;
    }

    /** The value as a number, which is negative if the text is not valid. */
    long parse(String text) {
      String value = text.strip().toLowerCase(Locale.ROOT);
      try {
        return switch (this) {
          case SWITCH -> value.equals("true") ? 1 : value.equals("false") ? 0 : -1;
          case COUNT -> Integer.parseInt(value) > 0 ? Integer.parseInt(value) : -1;
          case BYTES -> JavaUtils.byteStringAsBytes(value);
          case TEXT -> value.isEmpty() ? 0 : 1;
        };
      } catch (IllegalArgumentException e) {
        return -1;
      }
    }
  }

  private final String key;
  private final String option;
  final Type type;
  final String fallback;

  Setting(String name, Type type, String fallback) {
    this.key = "spark.skim." + name;
    this.option =
        Pattern.compile("\\.(.)")
            .matcher(name)
            .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
    this.type = type;
    this.fallback = fallback;
  }

  /** The name as a session setting. */
  public String key() {
    return key;
  }

  /** The name as a read option. */
  public String option() {
    return option;
  }
}
