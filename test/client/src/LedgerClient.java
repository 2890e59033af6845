import java.nio.file.Path;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduTable;

/**
 * An application on Apache's Java client, with its default timeouts and retries. Its table has the
 * columns key (INT64) and value (STRING). It exits with 1 if anything failed.
 */
public final class LedgerClient {
  private static final String USAGE = String.join("\n",
      "usage: ledger-client write  MASTERS TABLE LEDGER   write and scan until standard input ends",
      "       ledger-client time   MASTERS TABLE LEDGER   time single writes until a line is typed",
      "       ledger-client verify MASTERS TABLE LEDGER   compare the table with the acknowledged rows");

  public static void main(String[] args) throws Exception {
    if (args.length != 4 || !args[0].matches("write|time|verify")) {
      System.err.println(USAGE);
      System.exit(2);
    }
    boolean passed;
    try (KuduClient client = new KuduClient.KuduClientBuilder(args[1]).workerCount(1).build()) {
      KuduTable table = client.openTable(args[2]);
      Ledger ledger = new Ledger(Path.of(args[3]));
      passed = switch (args[0]) {
        case "write" -> new Workload(client, table, ledger).run();
        case "time" -> Stopwatch.run(client.newSession(), table, ledger);
        default -> verify(client, table, ledger);
      };
    }
    System.exit(passed ? 0 : 1);
  }

  private static boolean verify(KuduClient client, KuduTable table, Ledger ledger) throws Exception {
    int wrong = ledger.countWrongRows(client.newScannerBuilder(table).setFaultTolerant(true).build(), 0);
    System.out.printf("%d acknowledged rows, %d missing or changed%n", ledger.size(), wrong);
    return ledger.size() > 0 && wrong == 0;
  }
}
