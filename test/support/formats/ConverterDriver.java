import com.fasterxml.jackson.databind.JsonNode;
import java.util.Base64;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.HeaderConverter;

/** Has one of Kafka Connect's converters write a typed value ("write"), or read bytes ("read", in base64). */
public class ConverterDriver {
  public static void main(String[] args) throws Exception {
    ConnectData.serve(request -> {
      var config = ConnectData.texts(request.path("config"));
      config.put("converter.type", "header");
      // Every converter under test is a header converter too, and SimpleHeaderConverter is only that.
      var converter = (HeaderConverter) Class.forName(request.get("converter").asText()).getConstructor().newInstance();
      converter.configure(config);
      return request.has("write") ? write(converter, request.get("write")) : read(converter, request.get("read"));
    });
  }

  static JsonNode write(HeaderConverter converter, JsonNode wire) {
    SchemaAndValue typed = ConnectData.read(wire);
    byte[] bytes = converter.fromConnectHeader("topic", "name", typed.schema(), typed.value());
    return ConnectData.NODES.objectNode().put("bytes", bytes == null ? null : Base64.getEncoder().encodeToString(bytes));
  }

  static JsonNode read(HeaderConverter converter, JsonNode base64) {
    byte[] bytes = base64.isNull() ? null : Base64.getDecoder().decode(base64.asText());
    SchemaAndValue typed = converter.toConnectHeader("topic", "name", bytes);
    return typed == null ? ConnectData.write(null, null) : ConnectData.write(typed.schema(), typed.value());
  }
}
