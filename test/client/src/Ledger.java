import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.RowResult;

/** The rows that Kudu has acknowledged, kept in a file as one "key value" a line. */
final class Ledger {
  private static final int EXAMPLES = 5;

  private final Path file;
  private final TreeMap<Long, String> rows = new TreeMap<>();

  Ledger(Path file) throws IOException {
    this.file = file;
    for (String line : Files.readAllLines(file)) {
      String[] fields = line.split(" ");
      rows.put(Long.parseLong(fields[0]), fields[1]);
    }
  }

  int size() {
    return rows.size();
  }

  void add(long key, String value) throws IOException {
    rows.put(key, value);
    Files.writeString(file, key + " " + value + "\n", StandardOpenOption.APPEND);
  }

  /** Counts the rows from firstKey on that the scan lacks or has with another value, and prints a few. */
  int countWrongRows(KuduScanner scanner, long firstKey) throws KuduException {
    Map<Long, String> found = new HashMap<>();
    while (scanner.hasMoreRows()) {
      for (RowResult row : scanner.nextRows()) {
        found.put(row.getLong("key"), row.getString("value"));
      }
    }
    int wrong = 0;
    for (Map.Entry<Long, String> row : rows.tailMap(firstKey).entrySet()) {
      String value = found.get(row.getKey());
      if (!row.getValue().equals(value) && ++wrong <= EXAMPLES) {
        System.out.printf("row %d was acknowledged as %s, and read as %s%n", row.getKey(), row.getValue(), value);
      }
    }
    return wrong;
  }
}
