import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.rocksdb.PerfContext;
import org.rocksdb.PerfLevel;
import org.rocksdb.RocksDB;

/**
 * A Spark streaming job that passes on each line of text once, and keeps the lines that it has seen
 * in the RocksDB state store. It stops when it has read all of its input.
 *
 * <p>Arguments: the folders of the input, the output and the checkpoint.
 */
public final class Deduplicate {
  private Deduplicate() {}

  /**
   * Passes the lines on, and prints how many lookups an SST filter let through meanwhile. Spark has
   * no such metric. But it computes the lines in this thread, as they are taken, and any open
   * database gives access to the thread's PerfContext.
   */
  private static Iterator<String> countingMatches(Iterator<String> lines) throws Exception {
    List<String> taken = new ArrayList<>();
    try (RocksDB any = RocksDB.open(Files.createTempDirectory(Path.of("."), "empty").toString())) {
      any.setPerfLevel(PerfLevel.ENABLE_COUNT);
      PerfContext counts = any.getPerfContext();
      counts.reset();
      lines.forEachRemaining(taken::add);
      System.err.println("filter_matches=" + counts.getBloomSstHitCount());
    }
    return taken.iterator();
  }

  public static void main(String[] folders) throws Exception {
    MapPartitionsFunction<String, String> counting = Deduplicate::countingMatches;
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark
          .readStream()
          .textFile(folders[0])
          .dropDuplicates()
          .mapPartitions(counting, Encoders.STRING())
          .writeStream()
          .format("text")
          .option("checkpointLocation", folders[2])
          .trigger(Trigger.AvailableNow())
          .start(folders[1])
          .awaitTermination();
    }
  }
}
