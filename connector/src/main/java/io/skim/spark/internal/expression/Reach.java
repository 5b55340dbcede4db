package io.skim.spark.internal.expression;

import io.skim.spark.internal.bridge.Trees;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;

/** How often the value of an expression can change as a scan goes on. */
public enum Reach {
  CONSTANT,
  PARTITION,
  FILE,
  ROW;

  /** The reach of an expression that is bound to the schema. */
  public static Reach of(Expression expression, ReadSchema schema) {
    if (!expression.deterministic()) {
      return ROW;
    }
    Reach reach = CONSTANT;
    for (Expression input :
        Trees.topmost(
            expression, node -> node instanceof BoundReference || isMetadataField(node, schema))) {
      Reach own;
      if (input instanceof BoundReference column) {
        int partition = column.ordinal() - schema.data().size();
        own = partition >= 0 && partition < schema.partitions().size() ? PARTITION : ROW;
      } else {
        own = FileMetadata.isOfTheFile(metadataField(input, schema)) ? FILE : ROW;
      }
      reach = own.compareTo(reach) > 0 ? own : reach;
    }
    return reach;
  }

  static boolean isMetadataField(Expression expression, ReadSchema schema) {
    return expression instanceof GetStructField field
        && field.child() instanceof BoundReference column
        && column.ordinal() == schema.data().size() + schema.partitions().size();
  }

  static String metadataField(Expression field, ReadSchema schema) {
    return schema.metadataFields().fields()[((GetStructField) field).ordinal()].name();
  }
}
