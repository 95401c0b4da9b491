package twins;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** The Java half of a connector in index.js. Both must behave alike. */
public class CountSourceConnector extends SourceConnector {
  private Map<String, String> config;

  public String version() { return "1.0.0"; }
  public void start(Map<String, String> config) { this.config = config; }
  public void stop() {}
  public Class<? extends Task> taskClass() { return Counter.class; }
  public List<Map<String, String>> taskConfigs(int most) { return List.of(config); }
  public boolean alterOffsets(Map<String, String> config, Map<Map<String, ?>, Map<String, ?>> offsets) { return true; }

  public ConfigDef config() {
    return new ConfigDef()
        .define("topic", Type.STRING, Importance.HIGH, "Where the records go.")
        .define("count", Type.INT, 0, Importance.MEDIUM, "How far to count.")
        .define("label", Type.STRING, "n", Importance.MEDIUM, "Goes before each number.")
        .define("sorted", Type.BOOLEAN, false, Importance.MEDIUM, "Makes Java sort the partition's members.");
  }

  public static class Counter extends SourceTask {
    private static final long FIRST_POSITION = 9007199254740993L;
    private Map<String, Object> partition;
    private Map<String, String> config;
    private long sent;

    public String version() { return "1.0.0"; }
    public void stop() {}

    public void start(Map<String, String> config) {
      this.config = config;
      partition = Boolean.parseBoolean(config.get("sorted")) ? new TreeMap<>() : new HashMap<>();
      partition.put("table", "Bestellungen/\u00e4");
      partition.put("shard", Long.MAX_VALUE);
      partition.put("live", true);
      partition.put("part", 3);
      Map<String, Object> offset = context.offsetStorageReader().offset(partition);
      sent = offset == null ? 0 : (Long) offset.get("position") - FIRST_POSITION;
    }

    public List<SourceRecord> poll() throws InterruptedException {
      if (sent >= Long.parseLong(config.getOrDefault("count", "0"))) {
        Thread.sleep(50);
        return null;
      }
      String value = config.getOrDefault("label", "n") + ++sent;
      Map<String, Object> offset = Map.of("position", FIRST_POSITION + sent, "last", value);
      return List.of(new SourceRecord(partition, offset, config.get("topic"), Schema.STRING_SCHEMA, value));
    }
  }
}
