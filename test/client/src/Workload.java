import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kudu.client.AsyncKuduScanner.ReadMode;
import org.apache.kudu.client.Insert;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduPredicate;
import org.apache.kudu.client.KuduPredicate.ComparisonOp;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.OperationResponse;
import org.apache.kudu.client.RowError;
import org.apache.kudu.client.SessionConfiguration.FlushMode;

/** Writes about 40 rows a second, and once a second reads the newest back from every tablet. */
final class Workload {
  private static final int ROWS_PER_BATCH = 10;
  private static final int BATCHES_PER_SCAN = 4;
  private static final int PAUSE_MILLIS = 250;
  private static final int ROWS_PER_SCAN = 200;

  private final KuduClient client;
  private final KuduTable table;
  private final KuduSession session;
  private final Ledger ledger;
  private volatile boolean paused;
  private long nextKey;
  private int scans;
  private int failedWrites;
  private int failedScans;

  Workload(KuduClient client, KuduTable table, Ledger ledger) {
    this.client = client;
    this.table = table;
    this.ledger = ledger;
    session = client.newSession();
    session.setFlushMode(FlushMode.MANUAL_FLUSH);
  }

  /**
   * Runs until standard input ends, and says whether every write and scan succeeded. Each byte
   * of input begins or ends a pause.
   */
  boolean run() throws IOException, InterruptedException {
    Thread input = new Thread(this::readInput);
    input.setDaemon(true);
    input.start();
    while (input.isAlive()) {
      for (int batch = 0; batch < BATCHES_PER_SCAN; batch++) {
        write();
        do {
          input.join(PAUSE_MILLIS);
        } while (paused && input.isAlive());
      }
      scan();
    }
    System.out.printf("%d rows acknowledged, %d failed writes; %d scans, %d failed scans%n",
        ledger.size(), failedWrites, scans, failedScans);
    return failedWrites + failedScans == 0;
  }

  private void readInput() {
    try {
      while (System.in.read() >= 0) {
        paused = !paused;
      }
    } catch (IOException e) {
      report("reading standard input", e);
    }
  }

  private void write() throws IOException {
    Map<Long, String> batch = new TreeMap<>();
    for (int i = 0; i < ROWS_PER_BATCH; i++, nextKey++) {
      batch.put(nextKey, UUID.randomUUID().toString());
      Insert insert = table.newInsert();
      insert.getRow().addLong("key", nextKey);
      insert.getRow().addString("value", batch.get(nextKey));
      session.apply(insert);
    }
    // A write that timed out comes back as a row error too.
    for (RowError error : OperationResponse.collectErrors(session.flush())) {
      batch.remove(error.getOperation().getRow().getLong("key"));
      failedWrites++;
      report("write", error);
    }
    for (Map.Entry<Long, String> row : batch.entrySet()) {
      ledger.add(row.getKey(), row.getValue());
    }
  }

  private void scan() {
    long firstKey = nextKey - ROWS_PER_SCAN;
    KuduScanner scanner = client.newScannerBuilder(table)
        .readMode(ReadMode.READ_YOUR_WRITES)
        .addPredicate(KuduPredicate.newComparisonPredicate(
            table.getSchema().getColumn("key"), ComparisonOp.GREATER_EQUAL, firstKey))
        .build();
    scans++;
    try {
      int wrong = ledger.countWrongRows(scanner, firstKey);
      if (wrong > 0) {
        failedScans++;
        report("scan", wrong + " acknowledged rows are missing or changed");
      }
    } catch (KuduException e) {
      failedScans++;
      report("scan", e);
    }
  }

  private static void report(String what, Object cause) {
    System.out.printf("%s %s failed: %s%n", Instant.now(), what, cause);
  }
}
