package io.skim.spark.internal.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;

/** Small files of skim's own, which a reader sees whole or not at all. */
public final class AtomicFiles {
  /** Stores where a file appears only when it is closed, and a rename is a copy. */
  private static final Set<String> OBJECT_STORES = Set.of("s3", "s3a", "gs", "oss", "cosn");

  private static final String IF_ABSENT = "fs.option.create.conditional.overwrite";

  private AtomicFiles() {}

  /** The path's file system, without the checksum files that Hadoop keeps beside local ones. */
  public static FileSystem fileSystem(Path path, Configuration conf) throws IOException {
    FileSystem fs = path.getFileSystem(conf);
    return fs instanceof LocalFileSystem local ? local.getRawFileSystem() : fs;
  }

  public static byte[] read(FileSystem fs, Path path) throws IOException {
    try (InputStream in = fs.open(path)) {
      return in.readAllBytes();
    }
  }

  /** The children of a directory, of which there are none if it does not exist. */
  public static List<FileStatus> list(FileSystem fs, Path directory) throws IOException {
    try {
      return List.of(fs.listStatus(directory));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** Writes a file unless it exists, and tells whether it did. Of two rivals, one wins. */
  public static boolean create(FileSystem fs, Path path, byte[] content) throws IOException {
    try {
      if (OBJECT_STORES.contains(fs.getUri().getScheme())) {
        FSDataOutputStreamBuilder<?, ?> builder = fs.createFile(path);
        builder.overwrite(false);
        builder.recursive();
        // S3A fails a create that asks for this where it is switched off.
        builder.opt(IF_ABSENT, fs.hasPathCapability(path, IF_ABSENT));
        try (OutputStream out = builder.build()) {
          out.write(content);
        }
        return true;
      }
      Path draft = draft(fs, path, content);
      try {
        if (Storage.isLocal(path)) {
          // A local rename replaces its target, and a link does not.
          Files.createLink(local(path), local(draft));
        } else if (!fs.rename(draft, path)) {
          throw new IOException("its draft could not be renamed");
        }
        return true;
      } finally {
        fs.delete(draft, false);
      }
    } catch (IOException e) {
      // Each store has its own exception for a lost race. A lost reply is no lost race.
      if (fs.exists(path)) {
        return !(e instanceof java.nio.file.FileAlreadyExistsException
                || e instanceof FileAlreadyExistsException)
            && Arrays.equals(read(fs, path), content);
      }
      throw e;
    }
  }

  /** Writes a file in place of the one that exists. If that fails, the old one stays. */
  public static void replace(FileSystem fs, Path path, byte[] content) throws IOException {
    if (OBJECT_STORES.contains(fs.getUri().getScheme())) {
      try (OutputStream out = fs.create(path, true)) {
        out.write(content);
      }
      return;
    }
    byte[] old = read(fs, path);
    Path draft = draft(fs, path, content);
    try {
      if (Storage.isLocal(path)) {
        Files.move(local(draft), local(path), StandardCopyOption.ATOMIC_MOVE);
      } else {
        FileContext.getFileContext(fs.getUri(), fs.getConf())
            .rename(draft, path, Options.Rename.OVERWRITE);
      }
    } catch (IOException e) {
      // Some stores, such as ABFS, delete the target and then rename, so it may be gone by now.
      try {
        create(fs, path, old);
      } catch (IOException again) {
        e.addSuppressed(again);
        throw new IOException(
            "%s. If it is now missing, rename %s to it."
                .formatted(e.getMessage(), Storage.display(draft)),
            e);
      }
      fs.delete(draft, false);
      throw e;
    }
  }

  private static Path draft(FileSystem fs, Path path, byte[] content) throws IOException {
    Path draft = new Path(path.getParent(), UUID.randomUUID() + ".tmp");
    try (OutputStream out = fs.create(draft, false)) {
      out.write(content);
    }
    return draft;
  }

  private static java.nio.file.Path local(Path path) {
    return java.nio.file.Path.of(path.toUri().getPath());
  }
}
