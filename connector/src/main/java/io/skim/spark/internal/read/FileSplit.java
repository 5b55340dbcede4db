package io.skim.spark.internal.read;

import io.skim.internal.filters.Verdict;
import io.skim.internal.footer.FileVersion;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * The row groups of a file whose midpoints lie in a range of its bytes.
 *
 * @param planned what the driver decided from the footer, or null if it did not have it
 * @param fileVerdicts the verdict on each test of a file value, by its column number
 * @param layoutData what the table's layout sends with the split, or null if it has no part in
 *     tasks
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record FileSplit(
    FileVersion file,
    long start,
    long length,
    InternalRow partitionValues,
    @Nullable Planned planned,
    Map<Integer, Verdict> fileVerdicts,
    byte @Nullable [] layoutData)
    implements Serializable {

  /**
   * The row groups that are left to read.
   *
   * @param rowGroups their numbers in the file, ascending
   * @param fingerprint that of the footer by which they were chosen
   * @param rows their rows in all
   */
  public record Planned(List<Integer> rowGroups, long fingerprint, int footerLength, long rows)
      implements Serializable {}
}
