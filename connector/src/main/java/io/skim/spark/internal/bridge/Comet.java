package io.skim.spark.internal.bridge;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarToRowTransition;
import org.apache.spark.sql.execution.RowToColumnarTransition;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Apache DataFusion Comet as a session has it. skim links against none of its classes. */
public final class Comet {
  /** The releases that skim's tests have run with, less the patch number. */
  private static final Set<String> KNOWN = Set.of("0.12", "1.1", "1.2");

  private static final String RULES = "org.apache.comet.rules.";
  private static final String OPERATORS = "org.apache.spark.sql.comet.";
  private static final String CONVERTS = "spark.comet.sparkToColumnar.enabled";
  private static final String CONVERTED = "spark.comet.sparkToColumnar.supportedOperatorList";

  /** Whether a class belongs to a release of Comet that is known. */
  private static final ClassValue<Boolean> IS_KNOWN =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          String name = type.getName();
          if (!name.startsWith(RULES) && !name.startsWith(OPERATORS)) {
            return false;
          }
          String version = String.valueOf(call(type, "package", "COMET_VERSION"));
          boolean known = KNOWN.contains(version.replaceFirst("^(\\d+\\.\\d+).*", "$1"));
          if (!known && name.startsWith(RULES)) {
            LoggerFactory.getLogger(Comet.class)
                .warn(
                    "skim does not know Comet {}, so Spark runs what is above its scans", version);
          }
          return known;
        }
      };

  private static final ClassValue<Optional<Method>> ORIGINAL =
      new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
          // The scan of release 0.12 has the second name.
          return Stream.of("originalPlan", "wrapped")
              .filter(name -> IS_KNOWN.get(type))
              .map(name -> MethodUtils.getAccessibleMethod(type, name))
              .filter(Objects::nonNull)
              .findFirst();
        }
      };

  private final List<Rule<SparkPlan>> rules;

  private Comet(List<Rule<SparkPlan>> rules) {
    this.rules = rules;
  }

  /** The session's Comet, or null unless it is of a known release and runs queries now. */
  public static @Nullable Comet of(SparkSession session) {
    List<Rule<SparkPlan>> rules =
        Scala.list(session.sessionState().adaptiveRulesHolder().queryStagePrepRules());
    rules.removeIf(rule -> !IS_KNOWN.get(rule.getClass()));
    SQLConf conf = SQLConf.get();
    boolean runs =
        !rules.isEmpty()
            && !conf.getConfString("spark.comet.exec.enabled", "").strip().equalsIgnoreCase("false")
            && Boolean.TRUE.equals(
                call(
                    rules.get(0).getClass(), "CometSparkSessionExtensions", "isCometLoaded", conf));
    return runs ? new Comet(rules) : null;
  }

  /**
   * The plan with Comet's operators where it has them.
   *
   * @param leaf a kind of leaf whose batches Comet is to take, beside those that the user names
   */
  public SparkPlan convert(SparkPlan plan, Class<? extends SparkPlan> leaf) {
    SQLConf conf = SQLConf.get().clone();
    String name = leaf.getSimpleName().replaceFirst("Exec$", "");
    boolean usersToo = Boolean.parseBoolean(conf.getConfString(CONVERTS, "").strip());
    conf.setConfString(
        CONVERTED,
        usersToo
            ? conf.getConfString(CONVERTED, "Range,InMemoryTableScan,RDDScan") + "," + name
            : name);
    conf.setConfString(CONVERTS, "true");
    return SQLConf.withExistingConf(
        conf,
        () -> {
          SparkPlan converted = plan;
          for (Rule<SparkPlan> rule : rules) {
            converted = rule.apply(converted);
          }
          return converted;
        });
  }

  /** Whether a node is one of Comet's. */
  public static boolean owns(SparkPlan node) {
    return IS_KNOWN.get(node.getClass());
  }

  /** Whether a node is Comet's, and only changes the form in which rows are held. */
  public static boolean isTransition(SparkPlan node) {
    return owns(node)
        && (node instanceof RowToColumnarTransition || node instanceof ColumnarToRowTransition);
  }

  /**
   * Spark's operator that one of Comet's stands for, over the same children. It is to be looked at
   * and never run. Any other node is given back.
   */
  public static SparkPlan asSpark(SparkPlan node) {
    Method getter = ORIGINAL.get(node.getClass()).orElse(null);
    try {
      return getter != null
              && getter.invoke(node) instanceof SparkPlan original
              && original.children().size() == node.children().size()
          ? Trees.withChildren(original, Trees.children(node))
          : node;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot look into Comet's " + node.nodeName(), e);
    }
  }

  /** Calls a method of one of Comet's Scala objects. Null if this release lacks it. */
  private static @Nullable Object call(
      Class<?> beside, String object, String method, Object... arguments) {
    try {
      Class<?> type =
          Class.forName("org.apache.comet." + object + "$", true, beside.getClassLoader());
      return MethodUtils.invokeMethod(
          Objects.requireNonNull(type.getField("MODULE$").get(null)), method, arguments);
    } catch (ClassNotFoundException | NoSuchMethodException absent) {
      return null;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot ask Comet for " + method, e);
    }
  }
}
