package io.skim.spark.internal.storage;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag$;

/**
 * A value that every task of a job needs: carried by each task if small, and broadcast if not. It
 * travels as bytes, so it needs no registration with Kryo, which cannot serialize records.
 */
public final class Shipped<T extends Serializable> implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int MAX_INLINE_BYTES = 16 << 10;

  private final byte[] inline;
  private final @Nullable Broadcast<byte[]> broadcast;

  // Spark destroys a broadcast that nothing on the driver refers to, and the bytes refer to none.
  // An RDD can outlive all else of its query, so this keeps the broadcasts in the value.
  @SuppressWarnings({"unused", "FieldCanBeLocal"})
  private final transient T original;

  public Shipped(SparkContext context, T value) {
    this.original = value;
    byte[] bytes = toBytes(value);
    boolean small = bytes.length <= MAX_INLINE_BYTES;
    this.inline = small ? bytes : new byte[0];
    this.broadcast = small ? null : JavaSparkContext.fromSparkContext(context).broadcast(bytes);
  }

  /** A copy of the value for the caller alone. */
  public T get() {
    return fromBytes(broadcast == null ? inline : broadcast.value());
  }

  public static byte[] toBytes(Object value) {
    return JavaUtils.bufferToArray(serializer().serialize(value, ClassTag$.MODULE$.Object()));
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public static <T> T fromBytes(byte[] bytes) {
    return (T)
        serializer()
            .deserialize(
                ByteBuffer.wrap(bytes),
                Objects.requireNonNullElse(
                    Thread.currentThread().getContextClassLoader(), Shipped.class.getClassLoader()),
                ClassTag$.MODULE$.Object());
  }

  private static SerializerInstance serializer() {
    return SparkEnv.get().closureSerializer().newInstance();
  }
}
