package io.skim.spark.internal.storage;

import java.io.IOException;

/** A file is not the one that was listed, or not the one that a plan was made from. */
public final class FileChangedException extends IOException {
  static final String WAY_OUT = " Load the table again, or run REFRESH TABLE.";
  private static final long serialVersionUID = 1;

  public FileChangedException() {
    super("it has changed since it was listed." + WAY_OUT);
  }
}
