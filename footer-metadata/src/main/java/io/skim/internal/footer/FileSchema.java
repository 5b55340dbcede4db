package io.skim.internal.footer;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns of a file. Files with the same schema share one instance. */
public final class FileSchema implements Serializable {
  private static final long serialVersionUID = 1;

  /** From {@link #find}: the file surely lacks the column. */
  public static final int ABSENT = -1;

  /** From {@link #find}: the column is ambiguous, a group, or in a list or map. */
  public static final int UNMATCHED = -2;

  /**
   * A column that holds values.
   *
   * @param path its names from the root down
   * @param nullable whether it or a group above it is optional
   * @param repeated whether it lies in a list or a map
   */
  public record Leaf(List<String> path, StoredType type, boolean nullable, boolean repeated)
      implements Serializable {}

  /** A group, or a leaf with its number. */
  static final class Node implements Serializable {
    private static final long serialVersionUID = 1;

    private final String name;
    private final int id;
    private final int leaf;
    private final List<Node> children;
    // The children by lower-case name and by id, so that finding many columns takes linear time.
    private transient volatile @Nullable Map<Object, List<Node>> lookup;

    Node(String name, int id, int leaf, List<Node> children) {
      this.name = name;
      this.id = id;
      this.leaf = leaf;
      this.children = children;
    }

    private List<Node> children(ColumnRequest.Step step, boolean caseSensitive) {
      Map<Object, List<Node>> known = lookup;
      if (known == null) {
        known = new HashMap<>();
        for (Node child : children) {
          known.computeIfAbsent(fold(child.name), key -> new ArrayList<>(1)).add(child);
          known.computeIfAbsent(child.id, key -> new ArrayList<>(1)).add(child);
        }
        lookup = known;
      }
      if (step.id() != ColumnRequest.Step.NO_ID) {
        return known.getOrDefault(step.id(), List.of());
      }
      List<Node> alike = known.getOrDefault(fold(step.name()), List.of());
      return caseSensitive
          ? alike.stream().filter(child -> child.name.equals(step.name())).toList()
          : alike;
    }

    private static String fold(String name) {
      return name.toLowerCase(Locale.ROOT);
    }
  }

  private final Node root;
  private final List<Leaf> leaves;

  FileSchema(Node root, List<Leaf> leaves) {
    this.root = root;
    this.leaves = leaves;
  }

  /** The leaves, in the order of each row group's column chunks. */
  public List<Leaf> leaves() {
    return leaves;
  }

  /**
   * The number of the leaf that holds the column's value for each row, or else {@link #ABSENT} or
   * {@link #UNMATCHED}. Names are matched step by step, so a dot in one means nothing.
   */
  public int find(ColumnRequest column) {
    Node node = root;
    for (int depth = 0; depth < column.path().size(); depth++) {
      ColumnRequest.Step step = column.path().get(depth);
      List<Node> found = node.children(step, column.caseSensitive());
      if (found.size() != 1) {
        // Only a missing top-level name surely reads as NULLs. Spark may fail on a missing id, and
        // may find a struct's field elsewhere, as it does in a variant.
        boolean plain = depth == 0 && step.id() == ColumnRequest.Step.NO_ID;
        return found.isEmpty() && plain ? ABSENT : UNMATCHED;
      }
      node = found.get(0);
    }
    return node.leaf < 0 || leaves.get(node.leaf).repeated() ? UNMATCHED : node.leaf;
  }

  /** About how many bytes of heap the schema takes. */
  int weight() {
    return 200 + 380 * leaves.size();
  }
}
