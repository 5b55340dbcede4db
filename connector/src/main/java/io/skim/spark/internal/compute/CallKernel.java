package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.bridge.Scala;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;

/**
 * Evaluates one of Spark's expressions. A function of one column runs once for each dictionary
 * entry, when the first row that has the entry comes, and its result is a dictionary too.
 */
final class CallKernel implements Kernel {
  /**
   * Results of a dictionary are not kept past this size, which a function like repeat can reach.
   */
  private static final int MAX_ENTRY_BYTES = 16 << 20;

  private final Call call;
  private final boolean optional;
  private final Tally tally;
  private final DataType type;
  private final Form form;
  private final ValuesVector result;
  private final EntryNotes known = new EntryNotes();
  private final Values plain = new Values();
  private final Rows everyRow = new Rows(0);
  private Values entries = new Values();

  /**
   * Prepares for a call.
   *
   * @param optional whether to give NULL where there is no dictionary or the function fails, as
   *     Spark will then run the function itself if it needs the value
   */
  CallKernel(Call call, boolean optional, Tally tally) {
    this.call = call;
    this.optional = optional;
    this.tally = tally;
    this.type = call.type();
    this.form = Form.of(type);
    this.result = new ValuesVector(type);
  }

  @Override
  public ValuesVector evaluate(Window window, Rows rows) {
    ValuesVector ids = call.load(window, rows);
    // Sums want wide decimals as numbers, which only a whole batch of them can become.
    if (ids != null && (optional || form != Form.WIDE_DECIMAL) && computeEntries(ids)) {
      return result.showEntries(entries, ids.index(), rows.count, entries.hasNulls);
    }
    plain.clear(form.isBytes()).reserve(rows.count);
    if (optional) {
      Arrays.fill(plain.nulls, true);
      plain.hasNulls = true;
      return result.show(plain, rows.count);
    }
    for (int i = 0; i < rows.count; i++) {
      form.put(plain, i, call.apply(i), 0, type);
    }
    if (form == Form.WIDE_DECIMAL) {
      form.finish(plain, everyRow.selectAll(rows.count));
    }
    return result.show(plain, rows.count);
  }

  /** Computes the entries that some rows have, unless they take too much room. */
  private boolean computeEntries(ValuesVector ids) {
    if (!known.areOf(ids.base())) {
      entries = new Values().clear(form.isBytes());
    }
    int[] done = known.of(ids.base());
    entries.reserve(ids.base().size).size = ids.base().size;
    int[] index = ids.index();
    for (int i = known.nextUnknown(ids, 0); i < ids.count(); i = known.nextUnknown(ids, i + 1)) {
      if (entries.data.length > MAX_ENTRY_BYTES) {
        return false;
      }
      computeEntry(index[i], i);
      done[index[i]] = 1;
    }
    return true;
  }

  private void computeEntry(int id, int place) {
    tally.entriesComputed++;
    try {
      form.put(entries, id, call.apply(place), 0, type);
    } catch (Exception e) {
      if (!optional) {
        throw Scala.raise(e);
      }
      entries.putNull(id);
    }
  }
}
