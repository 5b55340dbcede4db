package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.Translator;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Walks a plan from the top, and takes each join's keys down one of its sides to the scans. The
 * other side is finished first, so that a scan which waits for it holds an exact copy.
 */
final class KeyRouter {
  private final Twins twins;
  private final BroadcastEntries broadcasts;
  private final boolean inStage;

  private KeyRouter(SparkPlan root, boolean inStage) {
    this.twins = new Twins(root);
    this.broadcasts = new BroadcastEntries(root);
    this.inStage = inStage;
  }

  /**
   * The plan with filters, waits and notes on its scans.
   *
   * @param inStage whether the plan is a stage that is about to run
   */
  static SparkPlan route(SparkPlan plan, boolean inStage) {
    return SQLConf.get().dynamicPartitionPruningEnabled() && Trees.any(plan, KeyRouter::takesKeys)
        ? new KeyRouter(plan, inStage).visit(plan, List.of())
        : plan;
  }

  private static boolean takesKeys(SparkPlan node) {
    return node instanceof SkimScanExec scan
        && scan.table().options().settings().isOn(Setting.JOIN_KEYS);
  }

  private SparkPlan visit(SparkPlan node, List<Offer.Path> paths) {
    if (node instanceof SkimScanExec scan) {
      return takesKeys(scan) ? serve(scan, paths) : scan;
    }
    BaseJoinExec join = KeyPaths.join(node);
    Offer offer = join == null || join.leftKeys().isEmpty() ? null : offer(join);
    List<SparkPlan> children = Trees.children(node);
    for (int child = 0; child < children.size(); child++) {
      if (offer == null || child != offer.pruned()) {
        children.set(child, visit(children.get(child), below(node, child, paths)));
      }
    }
    if (offer != null) {
      int pruned = offer.pruned();
      List<Offer.Path> all = below(node, pruned, paths);
      all.addAll(
          offer.paths(Objects.requireNonNull(KeyPaths.join(Trees.withChildren(node, children)))));
      children.set(pruned, visit(children.get(pruned), all));
      String silence = offer.silence();
      SkimScanExec largest = largestScan(children.get(pruned));
      if (silence != null && largest != null) {
        Notes.refused(largest, offer.name(), silence);
      }
    }
    return Trees.withChildren(node, children);
  }

  private List<Offer.Path> below(SparkPlan node, int child, List<Offer.Path> paths) {
    boolean isBroadcast =
        node.children().apply(child) instanceof BroadcastExchangeLike
            && node.children().size() == 2;
    return paths.stream()
        .map(path -> isBroadcast ? broadcasts.enter(path, node, child) : path.below(node, child))
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** An offer to the side whose largest scan can gain most, or else to the larger side. */
  private static @Nullable Offer offer(BaseJoinExec join) {
    SkimScanExec left = largestScan(join.left());
    SkimScanExec right = largestScan(join.right());
    if (left == null || right == null) {
      return left == null && right == null ? null : new Offer(join, left != null ? 0 : 1);
    }
    Offer toLeft = new Offer(join, 0);
    Offer toRight = new Offer(join, 1);
    int order =
        Double.compare(burden(left, toLeft.paths(join)), burden(right, toRight.paths(join)));
    return order < 0 || (order == 0 && weight(left) >= weight(right)) ? toLeft : toRight;
  }

  /** Of two scans of about one size, the one with a filter is the likelier to give keys. */
  private static long weight(SkimScanExec scan) {
    return ScanSize.of(scan).workInBytes() * (Volume.of(scan).filtered() ? 1 : 2);
  }

  private static double burden(SkimScanExec scan, List<Offer.Path> paths) {
    return paths.stream()
        .map(path -> KeyCosts.best(scan, path.sources()))
        .filter(Objects::nonNull)
        .mapToDouble(source -> KeyCosts.burden(scan, source))
        .min()
        .orElse(Double.POSITIVE_INFINITY);
  }

  /** Of the scans that have not started, and that no broadcast is made of. */
  static @Nullable SkimScanExec largestScan(SparkPlan plan) {
    if (plan instanceof SkimScanExec scan) {
      return takesKeys(scan) ? scan : null;
    } else if (plan instanceof BroadcastExchangeLike) {
      return null;
    }
    return (plan instanceof AwaitKeysExec wait ? List.of(wait.input()) : Trees.children(plan))
        .stream()
            .map(KeyRouter::largestScan)
            .filter(Objects::nonNull)
            .max(Comparator.comparingLong(scan -> ScanSize.of(scan).workInBytes()))
            .orElse(null);
  }

  /** The keys that a scan takes from one side. */
  private record Taken(
      KeySource source, String join, List<Expression> own, List<Expression> others) {
    Delivery delivery() {
      return new Delivery(List.copyOf(own), List.copyOf(others));
    }
  }

  private SparkPlan serve(SkimScanExec scan, List<Offer.Path> paths) {
    List<Taken> taken = new ArrayList<>();
    for (Offer.Path path : paths) {
      KeySource source = canPrune(scan, path.key()) ? choose(scan, path) : null;
      if (source != null) {
        Taken group =
            taken.stream().filter(each -> isSameSide(each.source, source)).findAny().orElse(null);
        if (group == null) {
          group = new Taken(source, path.offer().name(), new ArrayList<>(), new ArrayList<>());
          taken.add(group);
        }
        group.own.add(KeyPaths.bind(path.key(), scan));
        group.others.add(source.key());
      }
    }
    SkimScanExec filtered = scan;
    List<Taken> awaited = new ArrayList<>();
    for (Taken keys : taken) {
      if (keys.source.isReady()) {
        filtered = keys.delivery().to(filtered, keys.source.side(), keys.join);
      } else if (!inStage) {
        awaited.add(keys);
      }
    }
    SparkPlan plan = filtered;
    for (Taken keys : awaited) {
      Notes.open(filtered, keys.join);
      plan = new AwaitKeysExec(plan, keys.source.side(), keys.delivery(), keys.join);
    }
    return plan;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean isSameSide(KeySource one, KeySource other) {
    return one.side() == other.side();
  }

  private static boolean canPrune(SkimScanExec scan, Expression key) {
    if (!scan.canFilterBy(key)) {
      return false;
    }
    // A spec has its scan's filters last, bound to the columns that are read.
    ScanSpec spec = scan.withFilters(List.of(key)).spec();
    return new Translator(scan.table().options().columns(spec.schema()), 1)
        .canPrune(spec.filters().get(spec.filters().size() - 1));
  }

  /** The source that the scan should take a key from. If there is none, it gets a note. */
  private @Nullable KeySource choose(SkimScanExec scan, Offer.Path path) {
    Offer offer = path.offer();
    offer.markAnswered();
    SparkPlan exchange = path.exchange();
    if (exchange == null && !inStage) {
      Notes.open(scan, offer.name());
      return null;
    }
    KeySource source = KeyCosts.best(scan, path.sources());
    String objection = null;
    if (source == null) {
      objection =
          path.sources().isEmpty()
              ? "no shuffle or broadcast of the other side holds them"
              : KeyCosts.objection(scan, path.sources().get(0));
    } else if (exchange != null && twins.areParted(scan, exchange, offer.join())) {
      objection =
          "another part of the query may reuse this scan's "
              + (exchange instanceof BroadcastExchangeLike ? "broadcast" : "shuffle");
    }
    if (objection != null) {
      Notes.refused(scan, offer.name(), objection);
    }
    return objection == null ? source : null;
  }
}
