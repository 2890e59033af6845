import java.io.IOException;
import java.util.UUID;
import org.apache.kudu.client.Insert;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.OperationResponse;

/** Writes single rows one after another, and prints when each began and how long it took, in microseconds. */
final class Stopwatch {
  // These open the connections and warm the JVM up, and are not timed.
  private static final int FIRST_ROWS = 200;
  private static final int PAUSE_MILLIS = 10;

  private Stopwatch() {}

  /** Runs until standard input has something to read, and says whether every write succeeded. */
  static boolean run(KuduSession session, KuduTable table, Ledger ledger) throws IOException, InterruptedException {
    for (int row = 0; System.in.available() == 0; row++) {
      long began = System.currentTimeMillis() * 1000;
      // Keys follow the clock, so that one table serves several runs.
      long key = began + row % 1000;
      String value = UUID.randomUUID().toString();
      Insert insert = table.newInsert();
      insert.getRow().addLong("key", key);
      insert.getRow().addString("value", value);
      long start = System.nanoTime();
      OperationResponse response = session.apply(insert);
      long took = (System.nanoTime() - start) / 1000;
      if (response.hasRowError()) {
        System.err.println("a write failed: " + response.getRowError());
        return false;
      }
      ledger.add(key, value);
      if (row >= FIRST_ROWS) {
        System.out.println(began + " " + took);
        Thread.sleep(PAUSE_MILLIS);
      }
    }
    return true;
  }
}
