package io.skim.spark.internal.listing;

import io.skim.spark.layout.Layout;
import io.skim.spark.layout.Snapshot;
import io.skim.spark.layout.TableLocation;

/** Every file under the paths, with partition values from directories named {@code key=value}. */
final class HiveLayout implements Layout {
  @Override
  public String name() {
    return "hive";
  }

  /** It claims nothing, for it is what a table has that no layout claims. */
  @Override
  public boolean claims(TableLocation table) {
    return false;
  }

  @Override
  public Snapshot load(TableLocation table) {
    return new FileIndexSnapshot(new DirectoryFileIndex(table, new Markers()));
  }
}
