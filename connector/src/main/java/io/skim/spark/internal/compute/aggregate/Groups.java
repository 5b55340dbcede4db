package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.ValuesVector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;

/**
 * Numbers the groups of an aggregate. Each key has its own codes, and each further key is paired
 * with the number of the keys before it, so that no row is ever put together and hashed.
 */
final class Groups {
  private final List<KeyCodes> keys = new ArrayList<>();

  /** For each key but the first, the pairs of the number of those before it and its own code. */
  private final List<KeyCodes> pairs = new ArrayList<>();

  private final int[] codes;

  Groups(List<DataType> types, int batchRows) {
    for (DataType type : types) {
      keys.add(new KeyCodes(Form.of(type).isBytes()));
    }
    types.stream().skip(1).forEach(type -> pairs.add(new KeyCodes(false)));
    codes = new int[batchRows];
  }

  int count() {
    return (pairs.isEmpty() ? keys.get(0) : pairs.get(pairs.size() - 1)).values.size;
  }

  /** Puts the number of each row's group. */
  void number(List<ValuesVector> vectors, int[] groups) {
    keys.get(0).encode(vectors.get(0), groups);
    int count = vectors.get(0).count();
    for (int key = 1; key < keys.size(); key++) {
      keys.get(key).encode(vectors.get(key), codes);
      KeyCodes paired = pairs.get(key - 1);
      for (int i = 0; i < count; i++) {
        groups[i] = paired.codeOf(((long) groups[i] << Integer.SIZE) | codes[i]);
      }
    }
  }

  /** Shows the keys of some groups in the first of some vectors. */
  void show(int first, int count, ValuesVector[] vectors) {
    int[] before = IntStream.range(first, first + count).toArray();
    for (int key = keys.size() - 1; key >= 0; key--) {
      int[] own = key == 0 ? before : new int[count];
      for (int i = 0; key > 0 && i < count; i++) {
        long pair = pairs.get(key - 1).values.numbers[before[i]];
        own[i] = (int) pair;
        before[i] = (int) (pair >>> Integer.SIZE);
      }
      Values values = keys.get(key).values;
      vectors[key].showEntries(values, own, count, values.hasNulls);
    }
  }

  long heapBytes() {
    return Stream.concat(keys.stream(), pairs.stream()).mapToLong(KeyCodes::heapBytes).sum();
  }
}
