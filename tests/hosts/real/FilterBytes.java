import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.TableProperties;

/**
 * Sums up the filters of SST files: a line for each filter policy and level, and then one for each
 * policy. An argument is an SST file, whose level is not known, or the folder of a database.
 */
public final class FilterBytes {
  private final Map<String, Sum> byLevel = new TreeMap<>();
  private final Map<String, Sum> byPolicy = new TreeMap<>();

  private FilterBytes() {}

  private record Sum(long files, long keys, long bytes) {
    Sum plus(Sum other) {
      return new Sum(files + other.files, keys + other.keys, bytes + other.bytes);
    }
  }

  public static void main(String[] paths) throws RocksDBException {
    RocksDB.loadLibrary();
    FilterBytes sums = new FilterBytes();
    try (Options options = new Options()) {
      for (String path : paths) {
        if (new File(path).isFile()) {
          sums.add(options, path, null);
          continue;
        }
        for (LiveFileMetaData file : liveFiles(options, path)) {
          sums.add(options, file.path() + file.fileName(), file.level());
        }
      }
    }
    sums.byLevel.forEach(FilterBytes::print);
    sums.byPolicy.forEach(FilterBytes::print);
  }

  private static List<LiveFileMetaData> liveFiles(Options options, String folder)
      throws RocksDBException {
    List<ColumnFamilyDescriptor> families =
        RocksDB.listColumnFamilies(options, folder).stream()
            .map(ColumnFamilyDescriptor::new)
            .toList();
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    try (RocksDB db = RocksDB.openReadOnly(folder, families, handles)) {
      handles.forEach(ColumnFamilyHandle::close);
      return db.getLiveFilesMetaData();
    }
  }

  private void add(Options options, String file, Integer level) throws RocksDBException {
    try (SstFileReader reader = new SstFileReader(options)) {
      reader.open(file);
      TableProperties table = reader.getTableProperties();
      Sum sum = new Sum(1, table.getNumEntries(), table.getFilterSize());
      String policy = Objects.requireNonNullElse(table.getFilterPolicyName(), "none");
      byPolicy.merge(policy, sum, Sum::plus);
      if (level != null) {
        byLevel.merge(policy + " level=" + level, sum, Sum::plus);
      }
    }
  }

  private static void print(String name, Sum sum) {
    System.out.printf(
        "%s: files=%d keys=%d filter_bytes=%d bits_per_key=%.2f%n",
        name, sum.files, sum.keys, sum.bytes, 8.0 * sum.bytes / sum.keys);
  }
}
