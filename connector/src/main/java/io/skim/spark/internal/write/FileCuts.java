package io.skim.spark.internal.write;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;

/**
 * Which task writes a row. Rows are in the order of their partition, and then of their one cluster
 * column or of the curve through several. A large partition is cut into even files with a task
 * each, and small ones share a task.
 *
 * <p>The task depends on those columns alone, so a row that is computed again goes the same way.
 */
final class FileCuts implements Serializable {
  private static final long serialVersionUID = 1;

  /** Keeps a sum of weights that should be a whole number of files from rounding past it. */
  private static final double SLACK = 1e-6;

  private final LazilyGeneratedOrdering byPartition;
  private final LazilyGeneratedOrdering byColumn;
  private final Curve curve;
  private final ArrayList<Cut> cuts = new ArrayList<>();

  private record Place(InternalRow values, long position, double weight) implements Serializable {}

  /** The first row of a task, or else any row of the partition that the task starts with. */
  private record Cut(Place first, boolean startsPartition) implements Serializable {}

  /** Cuts by a sample that has so many partition columns, and then the cluster columns. */
  FileCuts(Sample sample, int partitionColumns, FileSize size) {
    int end = sample.types().size();
    int curved = end - partitionColumns > 1 ? partitionColumns : end;
    this.byPartition = sample.order(0, partitionColumns);
    this.byColumn = sample.order(partitionColumns, curved);
    this.curve = Curve.through(sample, curved, end);

    List<Place> sorted =
        sample.drawn().stream()
            .map(row -> new Place(row.values(), position(row.values()), row.weight()))
            .sorted((one, other) -> compare(one.values(), one.position(), new Cut(other, false)))
            .toList();
    double perFile = size.rows(sample);
    double inTask = 0;
    for (int from = 0, to = 0; from < sorted.size(); from = to) {
      Place first = sorted.get(from);
      double rows = 0;
      while (to < sorted.size() && byPartition.equiv(first.values(), sorted.get(to).values())) {
        rows += sorted.get(to++).weight();
      }
      if (from > 0 && inTask + rows > perFile + SLACK) {
        cuts.add(new Cut(first, true));
        inTask = 0;
      }
      inTask += rows;
      cutEvenly(sorted.subList(from, to), rows / Math.max(1, Math.ceil(rows / perFile - SLACK)));
    }
  }

  private void cutEvenly(List<Place> partition, double perFile) {
    double seen = 0;
    double filled = 0;
    for (int i = 1; i < partition.size(); i++) {
      Place before = partition.get(i - 1);
      Cut cut = new Cut(partition.get(i), false);
      seen += before.weight();
      double files = Math.floor(seen / perFile + SLACK);
      if (files > filled && compare(before.values(), before.position(), cut) != 0) {
        cuts.add(cut);
        filled = files;
      }
    }
  }

  int tasks() {
    return cuts.size() + 1;
  }

  /** How far along the curve a row is, which has the sample's columns. */
  long position(InternalRow values) {
    return curve.position(values);
  }

  int task(InternalRow values, long position) {
    int low = 0;
    int high = cuts.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(values, position, cuts.get(middle)) < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private int compare(InternalRow values, long position, Cut cut) {
    int order = byPartition.compare(values, cut.first().values());
    if (order != 0 || cut.startsPartition()) {
      return order;
    }
    order = Long.compare(position, cut.first().position());
    return order != 0 ? order : byColumn.compare(values, cut.first().values());
  }
}
