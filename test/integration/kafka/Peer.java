import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;

/** Java's clients: writes to one topic with each codec, then joins a group and reads its share of another. */
public class Peer {
  public static void main(String[] args) throws Exception {
    String broker = args[0], written = args[1], read = args[2], group = args[3];
    for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) write(broker, written, codec);

    Map<String, Object> config = Map.of("bootstrap.servers", broker, "group.id", group, "client.id", "java",
        "auto.offset.reset", "earliest", "enable.auto.commit", false, "fetch.max.wait.ms", 50);
    try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(read));
      for (int left = Integer.parseInt(args[4]); left > 0; ) {
        for (var record : consumer.poll(Duration.ofMillis(50))) {
          var header = record.headers().iterator().next();
          System.out.printf("[%d,\"%s\",\"%s\",%d,\"%s=%s\"]%n", record.partition(), record.key(), record.value(),
              record.timestamp(), header.key(), new String(header.value()));
          left--;
        }
      }
    }
  }

  static void write(String broker, String topic, String codec) {
    Map<String, Object> config = Map.of("bootstrap.servers", broker, "compression.type", codec, "linger.ms", 1000,
        "batch.size", 500_000, "max.request.size", 8_000_000);
    try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      for (int i = 1; i <= 50; i++) {
        var record = new ProducerRecord<>(topic, null, 4_000_000_000L + i, "k-" + i, (codec + i).repeat(i == 1 ? 600_000 : 9));
        record.headers().add("codec", codec.getBytes());
        producer.send(record);
      }
    }
  }
}
