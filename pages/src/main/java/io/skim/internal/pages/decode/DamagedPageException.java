package io.skim.internal.pages.decode;

/** A page contradicts itself. The message says how, in a clause that starts with "it" or "its". */
public final class DamagedPageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DamagedPageException(String how) {
    super(how);
  }

  public DamagedPageException(String how, Throwable cause) {
    super(how, cause);
  }
}
