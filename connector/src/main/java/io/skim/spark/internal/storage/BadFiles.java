package io.skim.spark.internal.storage;

import io.skim.internal.footer.BadFooterException;
import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.bridge.ReadErrors;
import io.skim.spark.internal.bridge.S3Objects;
import io.skim.spark.internal.bridge.Scala;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.BlockMissingException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.SparkUpgradeException;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What becomes of a file that cannot be read: it is passed over if the user allows that, and
 * otherwise raises the error that Spark's reader would, with the file's name and the way out.
 */
public record BadFiles(boolean ignoreCorrupt, boolean ignoreMissing) implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(BadFiles.class);

  /** Returns if the rest of the file may be passed over, and throws if not. */
  public void passOverOrThrow(Configuration conf, FileVersion file, Throwable failure) {
    for (Throwable each : ExceptionUtils.getThrowableList(failure)) {
      if (each instanceof SparkUpgradeException) {
        throw Scala.raise(each);
      }
    }
    Throwable cause = failure;
    boolean corrupt = false;
    try {
      corrupt = isCorrupt(conf, file, failure);
    } catch (FileChangedException | FileNotFoundException truth) {
      cause = truth;
    } catch (IOException storeIsDown) {
      LOG.info("Cannot tell whether the file is corrupt: {}", Storage.display(storeIsDown));
    }
    cause = Storage.withoutPasswords(cause);
    if (!(cause instanceof FileNotFoundException ? ignoreMissing : corrupt && ignoreCorrupt)) {
      throw Scala.raise(ReadErrors.of(Storage.display(file.uri()), cause, text(file, cause)));
    }
    LOG.warn("Skipping the rest of {}", Storage.display(file.uri()), cause);
  }

  /**
   * Whether the failure may be the fault of the file's contents. A file that has been replaced
   * looks corrupt at the listed length, so the store is asked what is there now.
   *
   * @throws FileChangedException if another file is there, unless it is corrupt too and may be
   *     passed over
   */
  private boolean isCorrupt(Configuration conf, FileVersion file, Throwable failure)
      throws IOException {
    if (failure instanceof FileChangedException
        || failure instanceof FileNotFoundException
        || failure instanceof AccessControlException
        || failure instanceof BlockMissingException) {
      return false;
    }
    if (S3Objects.isOtherEtag(failure)) {
      throw new FileChangedException();
    }
    Path path = OpenFile.path(file);
    FileVersion replacement = FileVersions.replacement(path.getFileSystem(conf), path, file);
    if (replacement == null) {
      return true;
    }
    if (ignoreCorrupt) {
      try {
        OpenFile.readTail(conf, replacement, 0);
      } catch (BadFooterException corruptToo) {
        return true;
      }
    }
    throw new FileChangedException();
  }

  /** Throws the error for a file whose footer was needed to infer the schema. */
  public static RuntimeException noSchema(FileVersion file, Exception failure) {
    Exception cause = (Exception) Storage.withoutPasswords(failure);
    Path path = new Path(URI.create(Storage.display(file.uri())));
    Throwable error = QueryExecutionErrors.cannotReadFooterForFileError(path, cause);
    return Scala.raise(ReadErrors.withText(error, text(file, cause)));
  }

  private static String text(FileVersion file, Throwable cause) {
    String why =
        cause instanceof FileNotFoundException
            ? "it does not exist, though it was listed." + FileChangedException.WAY_OUT
            : Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return "Cannot read " + Storage.display(OpenFile.path(file)) + ": " + why;
  }
}
