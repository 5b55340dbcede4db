package io.skim.it.testing;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stands before an S3 server to count, delay and break requests that have no body. It passes bytes
 * on as they are, because a request is signed with its headers.
 */
public final class S3Proxy implements AutoCloseable {
  private static final int BACKLOG = 256;
  private static final int BYTES_BEFORE_CUT = 500;
  private static final String SLOW_DOWN =
      "<Error><Code>SlowDown</Code><Message>Reduce your request rate.</Message></Error>";

  /** What becomes of a request. */
  public enum Fate {
    SERVED,
    /** Answered with 503. */
    REFUSED,
    /** The connection closes with no answer. */
    DROPPED,
    /** The connection closes after the answer's headers, which say that all is well. */
    EMPTIED,
    /** The connection closes a little way into the answer's body. */
    CUT,
    /** A listing gives its ETags without their quotes. */
    UNQUOTED,
    /** A listing gives other ETags than its objects are served with. */
    MISTAGGED
  }

  /** A request's method, and its path with any query. */
  public record Request(String method, String target) {
    public boolean isListing() {
      return target.contains("list-type=");
    }

    public boolean getsObject() {
      return method.equals("GET") && !isListing();
    }
  }

  private final int serverPort;
  private final ServerSocket socket =
      new ServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "s3-proxy");
            thread.setDaemon(true);
            return thread;
          });
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private volatile Function<Request, Fate> fates = request -> Fate.SERVED;
  private volatile Duration delay = Duration.ZERO;

  public S3Proxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    inBackground(
        () -> {
          while (!socket.isClosed()) {
            Socket client = socket.accept();
            inBackground(() -> serve(client));
          }
        });
  }

  public int port() {
    return socket.getLocalPort();
  }

  public void decide(Function<Request, Fate> next) {
    fates = next;
  }

  public void delay(Duration each) {
    delay = each;
  }

  /** The requests since the last call. */
  public List<Request> drain() {
    List<Request> drained = new ArrayList<>();
    for (Request request = requests.poll(); request != null; request = requests.poll()) {
      drained.add(request);
    }
    return drained;
  }

  @Override
  public void close() throws IOException {
    socket.close();
    threads.shutdownNow();
  }

  private void serve(Socket client) throws IOException, InterruptedException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      AtomicReference<Fate> current = new AtomicReference<>(Fate.SERVED);
      inBackground(() -> relay(server, client, current));
      InputStream in = new BufferedInputStream(client.getInputStream());
      for (String head = readHead(in); head != null; head = readHead(in)) {
        String[] words = head.split(" ", 3);
        Request request = new Request(words[0], words[1]);
        requests.add(request);
        Thread.sleep(delay.toMillis());
        Fate fate = fates.apply(request);
        if (fate == Fate.DROPPED) {
          return;
        }
        current.set(fate);
        if (fate == Fate.REFUSED) {
          write(client, refusal(request));
        } else {
          write(server, head);
        }
      }
    }
  }

  private static void relay(Socket server, Socket client, AtomicReference<Fate> current)
      throws IOException {
    try (client) {
      InputStream in = server.getInputStream();
      OutputStream out = client.getOutputStream();
      byte[] buffer = new byte[64 << 10];
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        Fate fate = current.get();
        if (fate == Fate.EMPTIED || fate == Fate.CUT) {
          InputStream answer =
              new SequenceInputStream(new ByteArrayInputStream(buffer, 0, count), in);
          write(client, Objects.requireNonNullElse(readHead(answer), ""));
          out.write(answer.readNBytes(fate == Fate.CUT ? BYTES_BEFORE_CUT : 0));
          return;
        }
        write(client, retag(new String(buffer, 0, count, StandardCharsets.ISO_8859_1), fate));
      }
    }
  }

  /** Keeps the length, which the answer's headers have given. */
  private static String retag(String answer, Fate fate) {
    return switch (fate) {
      case UNQUOTED ->
          answer.replaceAll("<ETag>&#34;([\\w-]+)&#34;</ETag>", "<ETag>$1</ETag>" + " ".repeat(10));
      case MISTAGGED -> answer.replaceAll("(<ETag>&#34;)\\w", "$1x");
      default -> answer;
    };
  }

  private static @Nullable String readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int next = in.read(); next >= 0; next = in.read()) {
      head.append((char) next);
      if (next == '\n' && head.indexOf("\r\n\r\n", head.length() - 4) >= 0) {
        return head.toString();
      }
    }
    return null;
  }

  private static String refusal(Request request) {
    return "HTTP/1.1 503 Slow Down\r\nContent-Type: application/xml\r\nContent-Length: "
        + SLOW_DOWN.length()
        + "\r\n\r\n"
        + (request.method().equals("HEAD") ? "" : SLOW_DOWN);
  }

  private static void write(Socket to, String text) throws IOException {
    to.getOutputStream().write(text.getBytes(StandardCharsets.ISO_8859_1));
  }

  private interface Talk {
    void run() throws IOException, InterruptedException;
  }

  private void inBackground(Talk talk) {
    threads.execute(
        () -> {
          try {
            talk.run();
          } catch (IOException | InterruptedException e) {
            // Either end may hang up at any time, and so may the proxy itself.
          }
        });
  }
}
