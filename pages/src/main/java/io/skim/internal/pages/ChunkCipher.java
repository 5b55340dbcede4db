package io.skim.internal.pages;

import io.skim.internal.pages.decode.DamagedPageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.crypto.AesCipher;
import org.apache.parquet.crypto.InternalColumnDecryptionSetup;
import org.apache.parquet.crypto.InternalFileDecryptor;
import org.apache.parquet.crypto.ModuleCipherFactory.ModuleType;
import org.apache.parquet.crypto.ParquetCryptoRuntimeException;
import org.apache.parquet.format.BlockCipher;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Makes the parts of one column chunk plain. Parquet encrypts each apart, and binds it to its kind
 * and place, so a caller says which it expects. The keys and ciphers are parquet-java's.
 */
sealed interface ChunkCipher {
  /** The number that stands for the dictionary. Data pages count from 0. */
  int DICTIONARY = -1;

  /** For a chunk that is not encrypted. */
  ChunkCipher NONE = new Plain();

  /** Reads one of Parquet's Thrift structs. */
  @FunctionalInterface
  interface Parser<T> {
    T parse(InputStream in) throws IOException;
  }

  /** For a leaf of a row group that parquet-java has read the footer of. */
  static ChunkCipher of(@Nullable InternalFileDecryptor file, BlockMetaData group, int leaf) {
    if (file == null || file.plaintextFile()) {
      return NONE;
    }
    ColumnChunkMetaData chunk = group.getColumns().get(leaf);
    // This decrypts the chunk's metadata, and only then does the file know the column's key.
    int firstPage = chunk.hasDictionaryPage() ? DICTIONARY : 0;
    InternalColumnDecryptionSetup column = file.getColumnSetup(chunk.getPath());
    return column.isEncrypted()
        ? new Aes(file.getFileAAD(), group.getOrdinal(), column, firstPage)
        : NONE;
  }

  /** The number of the chunk's first page. */
  int firstPage();

  /** How much longer a part other than a page's body is than its plain bytes. */
  int overhead();

  /** Enough for the header of a dictionary or a bloom filter, and no more than the least filter. */
  int headerBytes();

  /** Takes the struct that some bytes go on with. */
  <T> T next(ByteBuffer bytes, ModuleType kind, int page, Parser<T> parser) throws IOException;

  /** The plain bytes of one whole part. */
  ByteBuffer open(ByteBuffer part, ModuleType kind, int page);

  /** Leaves bytes as they are. */
  record Plain() implements ChunkCipher {
    @Override
    public int firstPage() {
      return 0;
    }

    @Override
    public int overhead() {
      return 0;
    }

    @Override
    public int headerBytes() {
      return 40;
    }

    @Override
    public <T> T next(ByteBuffer bytes, ModuleType kind, int page, Parser<T> parser)
        throws IOException {
      ByteBufferInputStream in = ByteBufferInputStream.wrap(bytes.slice());
      T struct = parser.parse(in);
      bytes.position(bytes.position() + (int) in.position());
      return struct;
    }

    @Override
    public ByteBuffer open(ByteBuffer part, ModuleType kind, int page) {
      return part;
    }
  }

  /** Each part is its length in four bytes, a nonce, the ciphertext and, under GCM, a tag. */
  final class Aes implements ChunkCipher {
    private final byte[] fileAad;
    private final int group;
    private final InternalColumnDecryptionSetup column;
    private final int firstPage;

    private Aes(byte[] fileAad, int group, InternalColumnDecryptionSetup column, int firstPage) {
      this.fileAad = fileAad;
      this.group = group;
      this.column = column;
      this.firstPage = firstPage;
    }

    @Override
    public int firstPage() {
      return firstPage;
    }

    @Override
    public int overhead() {
      return Integer.BYTES + AesCipher.NONCE_LENGTH + AesCipher.GCM_TAG_LENGTH;
    }

    /** parquet-java pads a header to 100 bytes before it encrypts it. */
    @Override
    public int headerBytes() {
      return 128 + overhead();
    }

    @Override
    public <T> T next(ByteBuffer bytes, ModuleType kind, int page, Parser<T> parser)
        throws IOException {
      // No tag covers the length, and parquet-java's own reader allocates whatever it says.
      int room = bytes.remaining() - Integer.BYTES;
      int length = room < 0 ? -1 : bytes.slice().order(ByteOrder.LITTLE_ENDIAN).getInt();
      if (length < 0 || length > room) {
        throw new DamagedPageException("its encrypted header runs past its end");
      }
      ByteBuffer part = bytes.slice(bytes.position(), Integer.BYTES + length);
      bytes.position(bytes.position() + part.limit());
      return parser.parse(ByteBufferInputStream.wrap(open(part, kind, page)));
    }

    @Override
    public ByteBuffer open(ByteBuffer part, ModuleType kind, int page) {
      BlockCipher.Decryptor cipher =
          kind == ModuleType.DataPage || kind == ModuleType.DictionaryPage
              ? column.getDataDecryptor()
              : column.getMetaDataDecryptor();
      byte[] sealed = new byte[part.remaining()];
      part.get(part.position(), sealed);
      try {
        byte[] aad = AesCipher.createModuleAAD(fileAad, kind, group, column.getOrdinal(), page);
        return ByteBuffer.wrap(cipher.decrypt(sealed, aad));
      } catch (ParquetCryptoRuntimeException e) {
        throw new DamagedPageException("it cannot be decrypted: " + e.getMessage(), e);
      }
    }
  }
}
