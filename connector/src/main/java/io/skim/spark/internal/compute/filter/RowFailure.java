package io.skim.spark.internal.compute.filter;

/** An error that Spark's own expression has raised for a row. It is no fault of the file's. */
public final class RowFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The position of the row in its window. */
  final int position;

  RowFailure(int position, Exception cause) {
    super(cause);
    this.position = position;
  }
}
