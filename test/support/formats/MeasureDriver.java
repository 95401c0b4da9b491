import com.fasterxml.jackson.databind.JsonNode;
import com.sun.management.OperatingSystemMXBean;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.util.Base64;
import java.util.concurrent.Callable;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.storage.HeaderConverter;

/** Measures the CPU time of reading some bytes with a converter (or bare Apache Avro), and of writing them back. */
public class MeasureDriver {
  static final Object[] RESULTS = new Object[64];

  public static void main(String[] args) throws Exception {
    ConnectData.serve(request -> {
      byte[] bytes = Base64.getDecoder().decode(request.get("bytes").asText());
      return request.has("avro") ? avro(request, bytes) : converter(request, bytes);
    });
  }

  static JsonNode converter(JsonNode request, byte[] bytes) throws Exception {
    var config = ConnectData.texts(request.path("config"));
    config.put("converter.type", "header");
    var converter = (HeaderConverter) Class.forName(request.get("converter").asText()).getConstructor().newInstance();
    converter.configure(config);
    var typed = converter.toConnectHeader("t", "h", bytes);
    return measure(
        () -> converter.toConnectHeader("t", "h", bytes),
        () -> converter.fromConnectHeader("t", "h", typed.schema(), typed.value()));
  }

  static JsonNode avro(JsonNode request, byte[] bytes) throws Exception {
    var schema = new org.apache.avro.Schema.Parser().parse(request.get("avro").asText());
    var reader = new GenericDatumReader<>(schema);
    var writer = new GenericDatumWriter<>(schema);
    Callable<Object> read = () -> reader.read(null, DecoderFactory.get().binaryDecoder(bytes, 5, bytes.length - 5, null));
    Object datum = read.call();
    return measure(read, () -> {
      var out = new ByteArrayOutputStream();
      writer.write(datum, EncoderFactory.get().directBinaryEncoder(out, null));
      return out.toByteArray();
    });
  }

  static JsonNode measure(Callable<Object> read, Callable<Object> write) throws Exception {
    return ConnectData.NODES.objectNode().put("read", nanos(read)).put("write", nanos(write));
  }

  /** The better of two rounds, each long enough for the coarse clock of a process. */
  static long nanos(Callable<Object> work) throws Exception {
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 2; round++) {
      long start = system.getProcessCpuTime();
      long count = 0;
      while (system.getProcessCpuTime() - start < 100_000_000) {
        for (int index = 0; index < 10_000; index++, count++) RESULTS[index % RESULTS.length] = work.call();
      }
      least = Math.min(least, (system.getProcessCpuTime() - start) / count);
    }
    return least;
  }
}
