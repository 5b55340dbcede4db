package io.skim.spark.internal.scan;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.ReadSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructField;

/** The columns that a query needs of a {@link RuledScan}, as a schema and as attributes. */
public record ScanInput(
    ReadSchema schema, List<Attribute> attributes, UnaryOperator<Expression> binder) {
  public static ScanInput of(LogicalPlan scan, AttributeSet needed) {
    Map<String, Attribute> byName = new HashMap<>();
    List<StructField> fields = new ArrayList<>();
    for (Attribute column : Scala.<Attribute>list(scan.output())) {
      byName.put(column.name(), column);
      if (needed.contains(column)) {
        fields.add(
            new StructField(
                column.name(), column.dataType(), column.nullable(), column.metadata()));
      }
    }
    RuledScan ruled = Objects.requireNonNull(RuledScan.of(scan));
    ReadSchema schema = ReadSchema.of(ruled.table().relation(), fields);
    List<Attribute> attributes =
        Arrays.stream(schema.all().fieldNames())
            .map(name -> Objects.requireNonNull(byName.get(name)))
            .toList();
    return new ScanInput(schema, attributes, Expressions.binder(attributes));
  }

  public Expression bind(Expression expression) {
    return binder.apply(expression);
  }
}
