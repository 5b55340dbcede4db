package io.skim.spark.internal.bridge;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/** Walks and rewrites Catalyst's trees, whose own methods take Scala's partial functions. */
public final class Trees {
  private Trees() {}

  public static <T extends TreeNode<T>> List<T> children(T node) {
    return Scala.list(node.children());
  }

  /**
   * The node with each child replaced. Unlike Spark's, it keeps a new child that equals the old.
   */
  @SuppressWarnings("ReferenceEquality")
  public static <T extends TreeNode<T>> T mapChildren(T node, UnaryOperator<T> rule) {
    List<T> children = children(node);
    boolean changed = false;
    for (int i = 0; i < children.size(); i++) {
      T child = children.get(i);
      T replacement = rule.apply(child);
      changed |= replacement != child;
      children.set(i, replacement);
    }
    if (!changed) {
      return node;
    }
    T copy =
        CurrentOrigin.withOrigin(
            node.origin(), () -> node.withNewChildrenInternal(Scala.<T>seq(children).toVector()));
    copy.copyTagsFrom(node);
    return copy;
  }

  /** The node with other children, as many as it has. */
  public static <T extends TreeNode<T>> T withChildren(T node, List<T> children) {
    Iterator<T> each = children.iterator();
    return mapChildren(node, old -> each.next());
  }

  /** Applies the rule to every node, children first. */
  public static <T extends TreeNode<T>> T up(T node, UnaryOperator<T> rule) {
    return rule.apply(mapChildren(node, child -> up(child, rule)));
  }

  /** The topmost nodes that pass a test, from left to right. */
  public static <T extends TreeNode<T>> List<T> topmost(T root, Predicate<T> test) {
    List<T> found = new ArrayList<>();
    Deque<T> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty()) {
      T node = pending.pop();
      if (test.test(node)) {
        found.add(node);
      } else {
        List<T> children = children(node);
        for (int i = children.size() - 1; i >= 0; i--) {
          pending.push(children.get(i));
        }
      }
    }
    return found;
  }

  public static <T extends TreeNode<T>> boolean any(T root, Predicate<T> test) {
    return !topmost(root, test).isEmpty();
  }
}
