import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import org.kie.api.runtime.process.ProcessInstance;
import org.kie.server.services.jbpm.kafka.KafkaEventReader;
import org.kie.server.services.jbpm.kafka.KafkaEventWriter;

/** Has one of KIE's writers write a value ("write", as JSON text), or one of its readers read a record ("read"). */
public class KieDriver {
  static final ObjectMapper JSON = new ObjectMapper();

  public static class Shipment {
    public String parcel;
    public Long weight;
    public java.util.Date sent;
  }

  public static void main(String[] args) throws Exception {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      JsonNode request = JSON.readTree(line);
      ObjectNode answer = JSON.createObjectNode();
      try {
        answer.put("text", request.has("write") ? write(request) : read(request));
      } catch (Exception error) {
        answer.put("error", error.toString());
      }
      System.out.println(answer);
    }
  }

  static Class<?> target(JsonNode request) {
    return switch (request.path("as").asText()) {
      case "bytes" -> byte[].class;
      case "shipment" -> Shipment.class;
      default -> Object.class;
    };
  }

  static <T> T create(JsonNode request, Class<T> role, Object... arguments) throws Exception {
    var constructor = Class.forName(request.get("class").asText()).getDeclaredConstructors()[0];
    // The CloudEvents pair is package-private.
    constructor.setAccessible(true);
    return role.cast(constructor.newInstance(arguments));
  }

  static String write(JsonNode request) throws Exception {
    var process = (ProcessInstance) Proxy.newProxyInstance(
        KieDriver.class.getClassLoader(),
        new Class<?>[] {ProcessInstance.class},
        (proxy, method, arguments) -> method.getName().equals("getId") ? (Object) 7L : "order intake");
    Object value = JSON.readValue(request.get("write").asText(), target(request));
    return new String(create(request, KafkaEventWriter.class).writeEvent(process, value), StandardCharsets.UTF_8);
  }

  static String read(JsonNode request) throws Exception {
    var reader = create(request, KafkaEventReader.class, KieDriver.class.getClassLoader());
    return JSON.writeValueAsString(reader.readEvent(request.get("read").asText().getBytes(StandardCharsets.UTF_8), target(request)));
  }
}
