package io.skim.spark.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;

/** A table that nobody sorted, written once. */
public final class Unsorted {
  public static final int ROWS = 20_000;

  /** How many entries the dictionaries of {@code url} have in all, each with its NULL. */
  public static final int URL_ENTRIES = 2 * 51;

  /**
   * Two partitions of one row group, in pages of 500 rows. {@code id} ascends and all else is
   * scattered. {@code url} has 50 values and NULLs, and is in a dictionary. {@code grows} has the
   * same values in the first half of each file, and then so many that its dictionary overflows.
   * {@code digits} is a number, or in every seventh row a word. {@code ts} is INT96, in no
   * dictionary.
   */
  public static final Path TABLE =
      new Lake()
          .set("spark.sql.parquet.outputTimestampType", "INT96")
          .write(
              """
              SELECT id, int(id DIV 10000) day, id * 7919 % 20011 scattered,
                if(id % 11 = 0, NULL, concat('https://', id * 31 % 50, '/item')) url,
                concat('https://', if(id % 10000 < 5000, id * 31 % 50, id), '/item') grows,
                if(id % 7 = 6, 'seven', string(id * 13 % 20)) digits,
                concat('{"a":', id * 17 % 9, '}') json,
                concat('k', id * 3 % 5) kind,
                int(id * 29 % 20) + 1 quantity,
                if(id % 10 = 3, NULL, cast(id * 37 % 1000 / 8 AS DECIMAL(12, 3))) amount,
                double(id * 41 % 997) / 7 ratio,
                timestamp_micros(1710028800000000 + id * 7919 % 20011 * 9000001) ts,
                named_struct('os', concat('os', id % 3), 'version', int(id * 7 % 9)) device,
                if(id % 13 = 0, NULL, array(concat('t', id * 7 % 90), concat('t', id * 3 % 95))) tags,
                map('m', id) extras,
                md5(string(id)) hash
              FROM range(0, 20000, 1, 1)
              """,
              ROWS,
              Map.of("parquet.page.row.count.limit", "500", "parquet.dictionary.page.size", "8192"),
              "day");

  private Unsorted() {}

  /** A lake with the table as the view {@code t}, which is read in one task. */
  public static Lake lake() {
    return new Lake().set("spark.sql.files.minPartitionNum", 1).view("t", TABLE);
  }

  /** Asserts that both readers fail on a query with an error condition, and with no file's name. */
  public static void assertBothFail(Lake lake, String sql, String condition) {
    assertThatThrownBy(() -> lake.truth().sql(sql).collectAsList()).hasMessageContaining(condition);
    assertThatThrownBy(() -> lake.skim().sql(sql).collectAsList())
        .hasMessageContaining(condition)
        .hasMessageNotContaining("Cannot read");
  }
}
