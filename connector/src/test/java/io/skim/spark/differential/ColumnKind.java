package io.skim.spark.differential;

import java.util.Arrays;
import java.util.List;

/**
 * A column of the random tables.
 *
 * @param values SQL for the values that it draws from, ascending, with the type's edge cases
 * @param wider types that it is cast to in queries
 * @param functions monotone and other functions of it, with %s for the argument
 */
record ColumnKind(
    String name, String type, List<String> values, List<String> wider, List<String> functions) {
  private static final List<String> OF_TIMES =
      List.of(
          "to_date(%s)",
          "year(%s)",
          "date_trunc('HOUR', %s)",
          "date_trunc('MONTH', %s)",
          "(%s + INTERVAL '1' DAY)",
          "(%s - INTERVAL '1' MONTH)",
          "hour(%s)");
  private static final String TIMES =
      "1500-03-01 00:00:00|1899-12-31 23:59:59|1969-12-31 23:59:59.999999|1970-01-01 00:00:00"
          + "|2006-10-29 02:29:59|2006-10-29 02:31:00|2024-01-31 23:00:00|2024-03-10 09:59:59.5"
          + "|2024-03-10 10:00:00|2024-11-03 08:30:00|2024-11-03 09:30:00|9999-01-01 00:00:00";

  static final List<ColumnKind> ALL =
      List.of(
          of("bool", "BOOLEAN", "false|true", "INT", "(NOT %s)"),
          of("i8", "TINYINT", "-128|-1|0|1|5|127", "INT|DOUBLE|DECIMAL(5,1)", "abs(int(%s))"),
          of("i16", "SMALLINT", "-32768|-129|0|7|128|32767", "BIGINT|FLOAT", "(%s %% 3)"),
          of(
              "i32",
              "INT",
              "-2147483648|-100|-1|0|1|2|3|198|199|16777216|16777217|2147483647",
              "BIGINT|DOUBLE|FLOAT|DECIMAL(12,2)|STRING",
              "coalesce(%s, 2)|(%s %% 2)"),
          of(
              "i64",
              "BIGINT",
              "-9223372036854775808|-2147483649|-1|0|2|199|2147483648|9007199254740992|9007199254740993|9223372036854775807",
              "DOUBLE|DECIMAL(25,3)",
              "coalesce(%s, 0L)"),
          of(
              "f32",
              "FLOAT",
              "-Infinity|-3.4E38|-1.5|-0.0|0.0|1.4E-45|0.1|198.5|Infinity|NaN",
              "DOUBLE",
              "isnan(%s)"),
          of(
              "f64",
              "DOUBLE",
              "-Infinity|-1.5|-0.0|0.0|4.9E-324|0.1|2|198.5|1.7E308|Infinity|NaN",
              "STRING",
              "isnan(%s)"),
          of(
              "d5",
              "DECIMAL(5,2)",
              "-999.99|-1.28|-0.01|0|0.10|1.27|1.28|198.5|999.99",
              "DECIMAL(20,4)|DOUBLE|INT",
              "floor(%s)"),
          of(
              "d15",
              "DECIMAL(15,3)",
              "-999999999999.999|-1|0|0.001|2|198.5|999999999999.999",
              "DECIMAL(18,5)",
              "ceil(%s)"),
          of(
              "d30",
              "DECIMAL(30,4)",
              "-99999999999999999999999999.9999|-0.0129|0|0.0128|198.5|9223372036854775808",
              "DECIMAL(38,6)",
              "floor(%s)"),
          of(
              "text",
              "STRING",
              "|a|ab|abc|abd|b|b"
                  + "z".repeat(70)
                  + "|b"
                  + "z".repeat(70)
                  + "a|z|\u00f6l|\uff3a|\ud83d\ude42",
              "BINARY",
              "substring(%s, 1, 2)|left(%s, 1)|upper(%s)|startswith(%s, 'ab')|(%s LIKE 'b%%')|(%s LIKE '%%c%%')|(%s NOT LIKE '%%b')"),
          new ColumnKind(
              "bytes",
              "BINARY",
              List.of("X''", "X'00'", "X'0000'", "X'61'", "X'7F'", "X'80'", "X'FF'", "X'FFFF'"),
              List.of("BINARY"),
              List.of("substring(%s, 1, 1)")),
          of(
              "dt",
              "DATE",
              "0001-01-02|1500-03-01|1582-10-15|1969-12-31|1970-01-01|2006-10-29|2024-02-29|2024-03-10|9999-12-01",
              "TIMESTAMP|TIMESTAMP_NTZ",
              "year(%s)|date_add(%s, 3)|trunc(%s, 'MM')|add_months(%s, 1)|dayofweek(%s)"),
          new ColumnKind(
              "ts",
              "TIMESTAMP",
              casts(TIMES.replace("|", "Z|") + "Z", "TIMESTAMP"),
              split("DATE|TIMESTAMP_NTZ"),
              OF_TIMES),
          new ColumnKind(
              "ntz",
              "TIMESTAMP_NTZ",
              casts(TIMES, "TIMESTAMP_NTZ"),
              split("DATE|TIMESTAMP"),
              OF_TIMES),
          of("ym", "INTERVAL YEAR TO MONTH", "-3-1|0-0|0-1|9-11", "STRING", "abs(%s)"),
          of(
              "span",
              "INTERVAL DAY TO SECOND",
              "-1 00:00:00|0 00:00:00|0 00:00:00.5|400 01:00:00",
              "STRING",
              "abs(%s)"));

  /** A column with no gaps between its values, in which a bound that is off by one shows. */
  static final ColumnKind DENSE =
      of("n", "INT", "-2|-1|0|1|2|3|4|5|6|7|8|9", "BIGINT|DOUBLE|DECIMAL(12,2)", "coalesce(%s, 4)");

  /** The partition columns. */
  static final List<ColumnKind> PARTITIONS =
      List.of(
          of("p", "INT", "-1|0|2|199", "BIGINT|DOUBLE", "(%s %% 2)"),
          of("q", "STRING", "a|ab|b", "BINARY", "upper(%s)"));

  private static ColumnKind of(
      String name, String type, String values, String wider, String functions) {
    return new ColumnKind(name, type, casts(values, type), split(wider), split(functions));
  }

  private static List<String> casts(String values, String type) {
    return split(values).stream().map(value -> "CAST('" + value + "' AS " + type + ")").toList();
  }

  private static List<String> split(String items) {
    return Arrays.asList(items.split("\\|", -1));
  }

  /** The same column, as a field of the struct {@code st}. */
  ColumnKind nested() {
    return new ColumnKind("st." + name, type, values, wider, functions);
  }

  boolean isFloating() {
    return type.equals("FLOAT") || type.equals("DOUBLE");
  }
}
