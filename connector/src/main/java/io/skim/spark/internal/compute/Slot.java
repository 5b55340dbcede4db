package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Values;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;

/**
 * A column, or a field of a struct, that can be held in {@link Values}: a plain value, a list of
 * plain values, or a struct of any of these.
 *
 * @param number its place among the scan's slots
 * @param column the place of its top-level column among the scan's columns
 * @param fields those of a struct
 */
public record Slot(int number, int column, DataType type, List<Slot> fields)
    implements Serializable {
  public boolean isPlain() {
    return Form.isPlain(type);
  }

  /** This slot and all those inside it. */
  public Stream<Slot> all() {
    return Stream.concat(Stream.of(this), fields.stream().flatMap(Slot::all));
  }
}
