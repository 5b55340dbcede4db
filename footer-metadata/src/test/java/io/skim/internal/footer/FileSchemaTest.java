package io.skim.internal.footer;

import static io.skim.internal.footer.Footers.withBounds;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.internal.footer.ColumnRequest.Step;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileSchemaTest {
  @ParameterizedTest
  @CsvSource({
    "25, a/b,    true,  1 2 2",
    " 5, a/b,    true,  1 2 ?",
    "25, A/B,    false, 1 2 2",
    "25, a.b,    true,  ? ? 10",
    "25, A,      true,  ? ? 10",
    "25, a/gone, true,  ? ? ?",
    "25, a,      true,  ? ? ?",
    "25, xs,     true,  ? ? ?",
    "25, twin,   true,  ? ? 0",
    "25, twin,   false, ? ? ?"
  })
  void findsAColumnStepByStep(int arrow, String path, boolean caseSensitive, String proved)
      throws IOException {
    String fields =
        "optional group a { optional int32 b; } repeated int32 xs;"
            + " required int32 twin; required int32 TWIN;";
    FileMetaData file =
        withBounds(Footers.thrift("parquet-cpp-arrow version " + arrow + ".0.0", fields, 1), "1 2");
    ColumnRequest column =
        new ColumnRequest(steps(path), ValueType.integer(32), caseSensitive, true, true);

    assertThat(Footers.summary(parse(file), column)).isEqualTo(proved);
  }

  /** A search through all fields for each column would make ten billion comparisons. */
  @Test
  void findsEachOfVeryManyColumnsByNameAndById() throws IOException {
    int count = 100_000;
    FileMetaData file = Footers.thrift("", "optional int32 c;", 0);
    SchemaElement leaf = file.getSchema().remove(1);
    file.getSchema().get(0).setNum_children(count);
    IntStream.range(0, count)
        .forEach(i -> file.addToSchema(leaf.deepCopy().setName("C" + i).setField_id(i)));
    FileSchema schema = parse(file).schema();

    for (int i = 0; i < count; i++) {
      Step step = i % 2 == 0 ? new Step("c" + i, Step.NO_ID) : new Step("renamed", i);
      ColumnRequest column =
          new ColumnRequest(List.of(step), ValueType.integer(32), false, true, true);
      assertThat(schema.find(column)).isEqualTo(i);
    }
  }

  private static List<Step> steps(String path) {
    return List.of(path.split("/")).stream().map(name -> new Step(name, Step.NO_ID)).toList();
  }

  private static Footer parse(FileMetaData file) throws IOException {
    return Footers.parse(Footers.bytes(file), Footers.EVERYTHING);
  }
}
