import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversions;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/**
 * Has Apache Avro decode a datum, given as "bytes" or in Avro's "json" encoding. Answers with the value, and with the
 * datum encoded again, both plainly and in sized blocks.
 */
public class AvroDriver {
  static final GenericData MODEL = new GenericData();

  public static void main(String[] args) throws Exception {
    MODEL.addLogicalTypeConversion(new Conversions.DecimalConversion());
    MODEL.addLogicalTypeConversion(new TimeConversions.DateConversion());
    MODEL.addLogicalTypeConversion(new TimeConversions.TimeMillisConversion());
    MODEL.addLogicalTypeConversion(new TimeConversions.TimestampMillisConversion());
    ConnectData.serve(AvroDriver::answer);
  }

  static JsonNode answer(JsonNode request) throws Exception {
    var schema = new org.apache.avro.Schema.Parser().setValidateDefaults(true).parse(request.get("schema").asText());
    Object datum = new GenericDatumReader<>(schema, schema, MODEL).read(null, request.has("json")
        ? DecoderFactory.get().jsonDecoder(schema, request.get("json").asText())
        : DecoderFactory.get().binaryDecoder(Base64.getDecoder().decode(request.get("bytes").asText()), null));
    var answer = ConnectData.NODES.objectNode();
    for (String form : List.of("plain", "blocks")) {
      var out = new ByteArrayOutputStream();
      var encoder = form.equals("plain")
          ? EncoderFactory.get().binaryEncoder(out, null)
          : new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(out, null);
      new GenericDatumWriter<>(schema, MODEL).write(datum, encoder);
      encoder.flush();
      answer.put(form, Base64.getEncoder().encodeToString(out.toByteArray()));
    }
    return answer.set("value", ConnectData.writeValue(plain(datum)));
  }

  /** As the types that ConnectData knows, with a record as a map. */
  static Object plain(Object datum) {
    var map = new LinkedHashMap<Object, Object>();
    if (datum instanceof CharSequence || datum instanceof GenericEnumSymbol) return datum.toString();
    if (datum instanceof GenericFixed fixed) return fixed.bytes();
    if (datum instanceof java.time.Instant instant) return java.util.Date.from(instant);
    if (datum instanceof java.time.LocalDate day) return new java.util.Date(day.toEpochDay() * 86_400_000);
    if (datum instanceof java.time.LocalTime time) return new java.util.Date(time.toNanoOfDay() / 1_000_000);
    if (datum instanceof GenericRecord record) {
      record.getSchema().getFields().forEach(field -> map.put(field.name(), plain(record.get(field.pos()))));
      return map;
    }
    if (datum instanceof Map<?, ?> entries) {
      entries.forEach((key, value) -> map.put(plain(key), plain(value)));
      return map;
    }
    if (!(datum instanceof List<?> items)) return datum;
    var list = new ArrayList<Object>();
    items.forEach(item -> list.add(plain(item)));
    return list;
  }
}
