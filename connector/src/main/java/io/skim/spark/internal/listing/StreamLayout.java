package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.ByName;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.layout.Layout;
import io.skim.spark.layout.Snapshot;
import io.skim.spark.layout.TableLocation;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import scala.Option;

/** The files that Spark's streaming file sink has committed, by its log. */
final class StreamLayout implements Layout {
  private static final String LOG = "_spark_metadata";

  @Override
  public String name() {
    return "stream";
  }

  @Override
  public boolean claims(TableLocation table) throws IOException {
    return !table.session().sessionState().conf().fileStreamSinkMetadataIgnored() && hasLog(table);
  }

  @Override
  public Snapshot load(TableLocation table) throws IOException {
    // Spark's class would create the log's directory.
    if (!hasLog(table)) {
      throw new FileNotFoundException("it takes one directory that holds " + LOG);
    }
    return new FileIndexSnapshot(
        ByName.sinkLog(
            table.session(),
            table.root().orElseThrow(),
            Scala.options(table.options().asCaseSensitiveMap()),
            Option.apply(table.schema().orElse(null))));
  }

  private static boolean hasLog(TableLocation table) throws IOException {
    Path root = table.root().orElse(null);
    if (root == null) {
      return false;
    }
    FileSystem fs = root.getFileSystem(table.hadoopConf());
    try {
      return fs.exists(new Path(root, LOG));
    } catch (IOException e) {
      // Some stores refuse to look below a file.
      if (fs.getFileStatus(root).isFile()) {
        return false;
      }
      throw e;
    }
  }
}
