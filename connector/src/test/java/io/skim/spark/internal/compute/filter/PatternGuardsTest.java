package io.skim.spark.internal.compute.filter;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.expression.ReadSchema;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class PatternGuardsTest {
  private static final List<String> LETTERS = List.of("a", "b", "é", "😀", "\n", "�", "%", "_");
  private static final List<String> SIGNS = List.of("%", "%", "%", "%", "_", "\\%", "\\_");
  private static final Expression TEXT = new BoundReference(0, DataTypes.StringType, true);
  private static final Slots SLOTS =
      new Slots(new ReadSchema(new StructType().add("text", "string"), new StructType(), null));

  private final Random random = new Random(1);

  @Test
  void searchesForTheLongestWordsFirst() {
    Expression guarded = PatternGuards.within(like("%red_a%quick%fo"), SLOTS);

    assertThat(Trees.topmost(guarded, Contains.class::isInstance))
        .map(guard -> ((Contains) guard).right().toString())
        .containsExactly("quick", "red", "fo");
  }

  @Test
  void givesTheValueOfSparksPatternForAnyBytes() {
    int matches = 0;
    for (int round = 0; round < 500; round++) {
      Expression like =
          like(
              Stream.generate(() -> pick(random.nextBoolean() ? LETTERS : SIGNS))
                  .limit(random.nextInt(6))
                  .collect(Collectors.joining()));
      Expression guarded = PatternGuards.within(like, SLOTS);
      for (int i = 0; i < 100; i++) {
        InternalRow row = new GenericInternalRow(new Object[] {i == 0 ? null : text()});
        assertThat(guarded.eval(row)).as("%s of %s", like, row).isEqualTo(like.eval(row));
        matches += !guarded.equals(like) && Boolean.TRUE.equals(like.eval(row)) ? 1 : 0;
      }
    }
    assertThat(matches).isGreaterThan(500);
  }

  private static Expression like(String pattern) {
    return new Like(TEXT, new Literal(UTF8String.fromString(pattern), DataTypes.StringType), '\\');
  }

  /** Some letters are cut short, so that the bytes are no UTF-8. */
  private UTF8String text() {
    byte[] text = {};
    for (int letters = random.nextInt(6); letters > 0; letters--) {
      byte[] letter = pick(LETTERS).getBytes(StandardCharsets.UTF_8);
      text = ArrayUtils.addAll(text, random.nextInt(5) == 0 ? new byte[] {letter[0]} : letter);
    }
    return UTF8String.fromBytes(text);
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
