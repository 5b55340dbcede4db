package io.skim.spark.internal.bridge;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.xbean.asm9.ClassWriter;
import org.apache.xbean.asm9.MethodVisitor;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.Type;

/**
 * Relations over file tables that list their files again when Spark refreshes a plan.
 *
 * <p>That takes a subclass of Spark's relation with one method overridden. javac rejects any such
 * subclass, for the signatures that Scala gave its parent, so the class is assembled here.
 */
public final class RefreshableRelations {
  private static final Class<?> SUBCLASS = define();

  private RefreshableRelations() {}

  /** Fails if the subclass cannot be assembled, or has no method to override. */
  static void check() throws NoSuchMethodException {
    SUBCLASS.getSuperclass().getMethod("refresh");
  }

  public static boolean is(DataSourceV2Relation relation) {
    return SUBCLASS.isInstance(relation);
  }

  /** An equal relation that can be refreshed. */
  public static DataSourceV2Relation copyOf(DataSourceV2Relation plain) {
    Object[] arguments = new Object[plain.productArity()];
    Arrays.setAll(arguments, plain::productElement);
    return (DataSourceV2Relation) CaseClasses.construct(SUBCLASS, arguments);
  }

  /** The body of the subclass's {@code refresh()}. */
  public static void refresh(DataSourceV2Relation relation) {
    ((FileTable) relation.table()).fileIndex().refresh();
  }

  private static Class<?> define() {
    String parent = Type.getInternalName(DataSourceV2Relation.class);
    String owner = Type.getInternalName(RefreshableRelations.class);
    ClassWriter subclass = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String name = owner.substring(0, owner.lastIndexOf('/') + 1) + "DataSourceV2Relation";
    subclass.visit(Opcodes.V17, Opcodes.ACC_PUBLIC | Opcodes.ACC_SUPER, name, null, parent, null);

    // Spark copies a node through a constructor with the parameters of its case class.
    for (Constructor<?> inherited : DataSourceV2Relation.class.getConstructors()) {
      String signature = Type.getConstructorDescriptor(inherited);
      MethodVisitor code =
          subclass.visitMethod(Opcodes.ACC_PUBLIC, "<init>", signature, null, null);
      code.visitVarInsn(Opcodes.ALOAD, 0);
      int slot = 1;
      for (Type parameter : Type.getArgumentTypes(signature)) {
        code.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
        slot += parameter.getSize();
      }
      code.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, "<init>", signature, false);
      end(code);
    }
    MethodVisitor code = subclass.visitMethod(Opcodes.ACC_PUBLIC, "refresh", "()V", null, null);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitMethodInsn(Opcodes.INVOKESTATIC, owner, "refresh", "(L" + parent + ";)V", false);
    end(code);
    try {
      return MethodHandles.lookup().defineClass(subclass.toByteArray());
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot extend the DataSourceV2Relation of this Spark", e);
    }
  }

  private static void end(MethodVisitor code) {
    code.visitInsn(Opcodes.RETURN);
    code.visitMaxs(0, 0);
    code.visitEnd();
  }
}
