package io.skim.spark;

import static io.skim.spark.testing.Failures.assertMessageOf;
import static io.skim.spark.testing.Tables.DAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorsTest {
  private final Lake lake = new Lake();

  private DataFrameReader reader() {
    return lake.skim().read().format("skim");
  }

  @Test
  void namesAMissingPath() {
    String missing = Lake.directory().resolve("nowhere").toString();

    assertMessageOf(() -> reader().load(missing)).contains(missing, "does not exist");
    assertMessageOf(() -> reader().load()).contains("no path was given");
  }

  @Test
  void namesADirectoryWithNoParquet() throws IOException {
    Path directory = Lake.directory();
    assertMessageOf(() -> reader().load(directory.toString()))
        .contains("no Parquet file is in " + directory);

    Path text = Files.writeString(directory.resolve("notes.csv"), "a,b\n1,2\n3,4\n5,6\n");
    assertMessageOf(() -> reader().load(directory.toString()))
        .contains(text.toString(), "not a Parquet file");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"SELECT * FROM t", "SELECT count(*) FROM t", "SELECT * FROM t WHERE day = 1"})
  void namesACutFile(String query) throws IOException {
    Path table = Disk.copyOf(DAYS);
    Path cut = Disk.copy(Disk.files(DAYS).get(0), table.resolve("z.parquet"));
    Disk.cut(cut);
    lake.view("t", table);

    assertMessageOf(() -> lake.skim().sql(query).collect())
        .contains("Cannot read file:" + cut, "cut short");
  }

  @Test
  void namesABadOptionOrSetting() {
    assertMessageOf(() -> reader().option("pageIndexEnabled", "maybe").load(DAYS.toString()))
        .isEqualTo("Cannot use 'maybe' for option pageIndexEnabled: it must be true or false.");

    lake.view("t", DAYS).set("spark.skim.footerCache.maxBytes", "lots");
    assertMessageOf(() -> lake.skim().table("t").collect())
        .contains("'lots' for setting spark.skim.footerCache.maxBytes", "a size");
  }

  @Test
  void namesTheFileAndColumnOfAWrongType() {
    lake.view("t", reader -> reader.schema("day STRING"), DAYS.toString());

    for (String query : List.of("SELECT * FROM t WHERE day = 'x'", "SELECT count(day) FROM t")) {
      assertMessageOf(() -> lake.skim().sql(query).collect())
          .contains(Disk.files(DAYS).get(0).toString(), "day", "INT32");
    }
  }

  @Test
  @Tag("every-line")
  void raisesTheErrorConditionOfSparksReader() throws IOException {
    Path table = Disk.copyOf(DAYS);
    Path file = Disk.files(table).get(0);
    lake.view("t", table).view("wrong", reader -> reader.schema("day STRING"), table.toString());
    assertSameCondition(session -> session.table("wrong").collect());

    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, 4, 20, (byte) 0);
    Files.write(file, bytes);
    lake.view("t", table);
    assertSameCondition(session -> session.table("t").collect());

    Files.write(file, new byte[bytes.length]);
    assertSameCondition(
        session ->
            session
                .read()
                .format(session == lake.skim() ? "skim" : "parquet")
                .load(table.toString()));

    Files.delete(file);
    assertSameCondition(session -> session.table("t").collect());
  }

  private void assertSameCondition(Consumer<SparkSession> action) {
    List<String> expected = conditions(() -> action.accept(lake.truth()));
    assertThat(conditions(() -> action.accept(lake.skim()))).isNotEmpty().isEqualTo(expected);
  }

  @SuppressWarnings("deprecation") // Spark 3.5 has no other name for it
  private static List<String> conditions(ThrowingCallable code) {
    return ExceptionUtils.getThrowableList(catchThrowable(code)).stream()
        .map(each -> each instanceof SparkThrowable spark ? spark.getErrorClass() : null)
        .filter(Objects::nonNull)
        .toList();
  }
}
