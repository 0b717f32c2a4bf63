import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.Statistics;
import org.rocksdb.TickerType;

/**
 * A Kafka Streams application that joins each click with its user's profile, and counts each user's
 * clicks in a window. Users are numbers, and only the even ones have a profile. It first sends its
 * own input, and stops when it has written a line "user count profile" for each click.
 *
 * <p>Arguments: the broker; a folder, whose name is also the application's; the last user of
 * earlier runs; and the first and the last user who click.
 */
public final class Clicks {
  /** Long enough that all runs fall into one window, and that the broker deletes nothing. */
  private static final Duration WINDOW = Duration.ofDays(36500);

  private Clicks() {}

  /** Counts the reads of all stores, and changes no other option. */
  public static final class Counting implements RocksDBConfigSetter {
    static {
      RocksDB.loadLibrary();
    }

    private static final Statistics COUNTS = new Statistics();

    public Counting() {}

    @Override
    public void setConfig(String store, Options options, Map<String, Object> settings) {
      options.setStatistics(COUNTS);
    }

    @Override
    public void close(String store, Options options) {}

    static long wastedReads() {
      return COUNTS.getTickerCount(TickerType.BLOOM_FILTER_FULL_POSITIVE)
          - COUNTS.getTickerCount(TickerType.BLOOM_FILTER_FULL_TRUE_POSITIVE);
    }
  }

  private record Restored(LongAdder records) implements StateRestoreListener {
    @Override
    public void onRestoreStart(TopicPartition log, String store, long first, long end) {}

    @Override
    public void onBatchRestored(TopicPartition log, String store, long end, long count) {
      records.add(count);
    }

    @Override
    public void onRestoreEnd(TopicPartition log, String store, long count) {}
  }

  public static void main(String[] arguments) throws Exception {
    String broker = arguments[0];
    Path folder = Path.of(arguments[1]);
    String name = folder.getFileName().toString();
    int seen = Integer.parseInt(arguments[2]);
    int first = Integer.parseInt(arguments[3]);
    int last = Integer.parseInt(arguments[4]);
    send(broker, name, seen, first, last);

    Properties settings = new Properties();
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, name);
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker);
    settings.put(StreamsConfig.STATE_DIR_CONFIG, folder.resolve("stores").toString());
    settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, Counting.class);
    // Without the cache, each click gives one result at once.
    settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);

    CountDownLatch pending = new CountDownLatch(last - first + 1);
    Restored restored = new Restored(new LongAdder());
    try (PrintStream results = new PrintStream(folder.resolve("results").toFile());
        KafkaStreams streams =
            new KafkaStreams(topology(name, results, pending).build(), settings)) {
      streams.setGlobalStateRestoreListener(restored);
      streams.start();
      if (!pending.await(10, TimeUnit.MINUTES)) {
        throw new TimeoutException(pending.getCount() + " clicks gave no result");
      }
      // Otherwise the next run would wait until the broker has given this one up.
      streams.close(
          CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }
    System.out.printf("restored=%s wasted_reads=%d%n", restored.records(), Counting.wastedReads());
  }

  /** Each profile is older than its user's clicks, so the join finds it. */
  private static void send(String broker, String name, int seen, int first, int last) {
    Map<String, Object> settings = Map.of(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker);
    long now = System.currentTimeMillis();
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (int user = first; user <= last; user++) {
        String key = Integer.toString(user);
        if (user > seen && user % 2 == 0) {
          producer.send(new ProducerRecord<>(name + "-profiles", null, now, key, "profile-" + key));
        }
        producer.send(new ProducerRecord<>(name + "-clicks", null, now + 1, key, "click"));
      }
    }
  }

  private static StreamsBuilder topology(String name, PrintStream results, CountDownLatch pending) {
    StreamsBuilder builder = new StreamsBuilder();
    KTable<String, String> profiles = builder.table(name + "-profiles");
    builder
        .<String, String>stream(name + "-clicks")
        .leftJoin(profiles, (click, profile) -> " " + profile)
        .groupByKey()
        .windowedBy(TimeWindows.ofSizeWithNoGrace(WINDOW))
        .aggregate(
            () -> "0",
            (user, profile, before) -> (Integer.parseInt(before.split(" ")[0]) + 1) + profile)
        .toStream()
        .foreach(
            (window, result) -> {
              results.println(window.key() + " " + result);
              pending.countDown();
            });
    return builder;
  }
}
