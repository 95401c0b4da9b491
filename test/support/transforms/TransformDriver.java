import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.text.SimpleDateFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;

/** Answers with Java's own transforms, predicates, Pattern and SimpleDateFormat. */
public class TransformDriver {
  public static void main(String[] args) throws Exception {
    Locale.setDefault(Locale.US);
    ConnectData.serve(request -> {
      if (request.has("regex")) return regex(request);
      if (request.has("date")) return date(request);
      return step(request);
    });
  }

  static JsonNode regex(JsonNode request) {
    var matcher = Pattern.compile(request.get("regex").asText()).matcher(request.get("text").asText());
    ObjectNode answer = ConnectData.NODES.objectNode().put("matches", matcher.matches());
    return answer.put("replaced", matcher.replaceFirst(request.get("replacement").asText()));
  }

  static JsonNode date(JsonNode request) throws Exception {
    var format = new SimpleDateFormat(request.get("date").asText());
    ObjectNode answer = ConnectData.NODES.objectNode();
    if (request.has("ms")) return answer.put("text", format.format(new java.util.Date(request.get("ms").asLong())));
    return answer.put("ms", format.parse(request.get("text").asText()).getTime());
  }

  static Object open(JsonNode step) throws Exception {
    Object plugin = Class.forName(step.get("type").asText()).getConstructor().newInstance();
    ((org.apache.kafka.common.Configurable) plugin).configure(ConnectData.texts(step.get("config")));
    return plugin;
  }

  @SuppressWarnings("unchecked")
  static JsonNode step(JsonNode request) throws Exception {
    Object plugin = open(request);
    SinkRecord record = readRecord(request.get("record"));
    ObjectNode answer = ConnectData.NODES.objectNode();
    if (plugin instanceof Predicate) return answer.put("holds", ((Predicate<SinkRecord>) plugin).test(record));
    return answer.set("record", writeRecord(((Transformation<SinkRecord>) plugin).apply(record)));
  }

  static SinkRecord readRecord(JsonNode wire) {
    var key = ConnectData.read(wire.get("key"));
    var value = ConnectData.read(wire.get("value"));
    var headers = new ConnectHeaders();
    for (JsonNode header : wire.get("headers")) headers.add(header.get("key").asText(), ConnectData.read(header));
    Long timestamp = wire.hasNonNull("timestamp") ? wire.get("timestamp").asLong() : null;
    return new SinkRecord(
        wire.get("topic").asText(), wire.get("partition").asInt(), key.schema(), key.value(), value.schema(),
        value.value(), wire.get("offset").asLong(), timestamp, TimestampType.CREATE_TIME, headers);
  }

  static JsonNode writeRecord(SinkRecord record) {
    if (record == null) return ConnectData.NODES.nullNode();
    ObjectNode wire = ConnectData.NODES.objectNode().put("topic", record.topic());
    wire.put("partition", record.kafkaPartition()).put("offset", record.kafkaOffset());
    wire.put("timestamp", record.timestamp());
    wire.set("key", ConnectData.write(record.keySchema(), record.key()));
    wire.set("value", ConnectData.write(record.valueSchema(), record.value()));
    ArrayNode headers = wire.putArray("headers");
    for (var header : record.headers()) {
      headers.add(ConnectData.write(header.schema(), header.value()).put("key", header.key()));
    }
    return wire;
  }
}
