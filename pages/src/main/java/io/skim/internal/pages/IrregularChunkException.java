package io.skim.internal.pages;

import java.io.IOException;

/** The pages of a column chunk are not as the footer or the offset index says. */
final class IrregularChunkException extends IOException {
  private static final long serialVersionUID = 1;

  IrregularChunkException(String why) {
    super(why);
  }

  IrregularChunkException(String why, Throwable cause) {
    super(why, cause);
  }
}
