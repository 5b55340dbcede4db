package io.skim.internal.footer.index;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The versions of one index. Files are only ever added and removed, and the newest manifest that
 * can be read is the index.
 */
public record Manifests(IndexFiles files) {
  private static final Pattern MANIFEST = Pattern.compile("\\d{10}-[0-9a-f-]+\\.manifest\\.json");
  private static final Pattern DRAFT = Pattern.compile("[0-9a-f-]+\\.tmp");
  private static final int GENERATION_DIGITS = 10;

  /** A file that no manifest names may be another run's, until it is this old. */
  private static final Duration ABANDONED = Duration.ofDays(1);

  /** The manifests' names, newest first. */
  public List<String> names() throws IOException {
    return files.list().keySet().stream()
        .filter(MANIFEST.asMatchPredicate())
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  public Manifest read(String name) throws IOException {
    try (IndexFiles.Input in = files.open(name)) {
      return Manifest.parse(in.read(0, Integer.MAX_VALUE));
    }
  }

  /**
   * Makes a manifest the newest, and then removes what only the earlier ones needed.
   *
   * @param earlier the {@link #names} from when the run began
   */
  public void commit(String run, Manifest manifest, List<String> earlier) throws IOException {
    long generation =
        earlier.isEmpty() ? 1 : Long.parseLong(earlier.get(0).substring(0, GENERATION_DIGITS)) + 1;
    files.publish(
        String.format(Locale.ROOT, "%010d-%s.manifest.json", generation, run), manifest.toJson());
    Set<String> superseded = namedBy(earlier);
    for (String old : earlier) {
      files.delete(old);
    }
    Set<String> needed = manifest.files();
    // Another run may have committed meanwhile, and kept files that this one does not.
    needed.addAll(namedBy(names()));
    long abandoned = System.currentTimeMillis() - ABANDONED.toMillis();
    for (Map.Entry<String, Long> file : files.list().entrySet()) {
      String name = file.getKey();
      if (isPart(name)
          && !needed.contains(name)
          && (superseded.contains(name) || name.startsWith(run) || file.getValue() < abandoned)) {
        files.delete(name);
      }
    }
  }

  private Set<String> namedBy(List<String> manifests) {
    Set<String> named = new HashSet<>();
    for (String name : manifests) {
      try {
        named.addAll(read(name).files());
      } catch (IOException | RuntimeException damagedOrGone) {
        // Its files stay until they count as abandoned.
      }
    }
    return named;
  }

  /** Removes the index, and tells whether there was one. Any other file in its directory stays. */
  public boolean drop() throws IOException {
    List<String> manifests = names();
    for (String name : manifests) {
      files.delete(name);
    }
    for (String name : files.list().keySet()) {
      if (isPart(name)) {
        files.delete(name);
      }
    }
    return !manifests.isEmpty();
  }

  private static boolean isPart(String name) {
    return Manifest.ARROW_FILE.matcher(name).matches() || DRAFT.matcher(name).matches();
  }
}
