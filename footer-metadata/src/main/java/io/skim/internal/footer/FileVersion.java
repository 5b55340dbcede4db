package io.skim.internal.footer;

import java.io.Serializable;

/**
 * A file as it was listed. Whatever is remembered of a file is keyed by this.
 *
 * @param uri the file's URI, with special characters escaped
 * @param modified its modification time in milliseconds
 * @param etag the store's own mark of the content, or empty if it gives none
 */
public record FileVersion(String uri, long length, long modified, String etag)
    implements Serializable {
  /**
   * Whether another file could take this one's place and look the same. Archives, image layers and
   * some stores keep only whole seconds, and often the same time for every version.
   */
  public boolean isAmbiguous() {
    return etag.isEmpty() && modified % 1_000 == 0;
  }
}
