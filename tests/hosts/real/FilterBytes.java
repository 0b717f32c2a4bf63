import java.util.Map;
import java.util.TreeMap;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.TableProperties;

/** Sums up the SST files that the arguments name, a line for each filter policy. */
public final class FilterBytes {
  private FilterBytes() {}

  private record Sum(long files, long keys, long bytes) {
    Sum plus(Sum other) {
      return new Sum(files + other.files, keys + other.keys, bytes + other.bytes);
    }
  }

  public static void main(String[] files) throws RocksDBException {
    RocksDB.loadLibrary();
    Map<String, Sum> sums = new TreeMap<>();
    for (String file : files) {
      try (Options options = new Options();
          SstFileReader reader = new SstFileReader(options)) {
        reader.open(file);
        TableProperties table = reader.getTableProperties();
        Sum sum = new Sum(1, table.getNumEntries(), table.getFilterSize());
        sums.merge(table.getFilterPolicyName(), sum, Sum::plus);
      }
    }
    sums.forEach(
        (policy, sum) ->
            System.out.printf(
                "%s: files=%d keys=%d filter_bytes=%d bits_per_key=%.2f%n",
                policy, sum.files, sum.keys, sum.bytes, 8.0 * sum.bytes / sum.keys));
  }
}
