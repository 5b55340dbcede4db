package io.skim.spark;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the source to the layout in docs/architecture.md. */
class ModuleBoundariesTest {
  private static final JavaClasses SKIM =
      new ClassFileImporter()
          .withImportOption(
              (ImportOption)
                  location -> !location.matches(Pattern.compile(".*/test(-classes)?/io/skim/.*")))
          .importPackages("io.skim");

  private static final String CONNECTOR = "io.skim.spark.internal.";

  /** Each package, with those inside it, may use only the ones before it. */
  private static final List<String> ORDER =
      Stream.concat(
              Stream.of("filters", "footer", "pages").map(name -> "io.skim.internal." + name),
              Stream.of(
                      "bridge",
                      "settings",
                      "storage",
                      "listing",
                      "expression",
                      "compute",
                      "facts",
                      "read",
                      "plan",
                      "scan",
                      "write",
                      "table",
                      "rules.analysis",
                      "rules.optimizer",
                      "rules.runtime")
                  .map(name -> CONNECTOR + name))
          .map(name -> name + "..")
          .toList();

  @Test
  void everyInternalClassHasAPlaceInTheOrder() {
    classes()
        .that()
        .resideInAPackage("..internal..")
        .should()
        .resideInAnyPackage(ORDER.toArray(String[]::new))
        .check(SKIM);
  }

  @Test
  void eachPackageUsesOnlyThoseBeforeIt() {
    for (int place = 0; place < ORDER.size(); place++) {
      // The public entry points stand after all the others.
      String[] later =
          Stream.concat(ORDER.stream().skip(place + 1L), Stream.of("io.skim.spark"))
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(ORDER.get(place))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .check(SKIM);
    }
  }

  @Test
  void filtersDependOnTheJdkOnly() {
    classes()
        .that()
        .resideInAPackage("io.skim.internal.filters..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("java..", "org.jspecify..", "io.skim.internal.filters..")
        .check(SKIM);
  }

  @Test
  void footerMetadataAndPagesKnowNeitherSparkNorHadoop() {
    classes()
        .that()
        .resideInAPackage("io.skim.internal..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "java..",
            "org.jspecify..",
            "io.skim.internal..",
            "org.apache.parquet..",
            "org.xerial.snappy..",
            "com.github.luben.zstd..",
            "org.apache.arrow..",
            "com.fasterxml.jackson..")
        .check(SKIM);
  }

  @Test
  void onlyTheBridgeUsesReflection() {
    noClasses()
        .that()
        .resideOutsideOfPackage(CONNECTOR + "bridge")
        .should()
        .accessClassesThat()
        .resideInAPackage("java.lang.reflect..")
        .orShould()
        .accessClassesThat()
        .belongToAnyOf(MethodHandles.Lookup.class)
        .orShould()
        .callMethodWhere(target(nameMatching("forName|loadClass|classForName")))
        .check(SKIM);
  }

  @Test
  void thePlannerAndTheReaderKnowNoSession() {
    noClasses()
        .that()
        .resideInAnyPackage(CONNECTOR + "plan", CONNECTOR + "read")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.simpleName("SparkSession")
                .or(JavaClass.Predicates.simpleName("SparkContext")))
        .check(SKIM);
  }
}
