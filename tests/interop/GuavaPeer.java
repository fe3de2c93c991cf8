import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * For each argument FUNNEL-STRATEGY: puts the first half of NAME.keys into Guava's own filter and
 * saves it as NAME.theirs; then writes its answers for all keys, and those of NAME.ours.
 */
public class GuavaPeer {
  static <T> void answer(BloomFilter<T> filter, List<T> keys, String file) throws Exception {
    StringBuilder text = new StringBuilder();
    for (T key : keys) text.append(filter.mightContain(key) ? "1\n" : "0\n");
    Files.writeString(Path.of(file), text);
  }

  static <T> void serve(String name, Funnel<? super T> funnel, Function<String, T> parse) throws Exception {
    List<T> keys = Files.readAllLines(Path.of(name + ".keys")).stream().map(parse).toList();
    // Guava has no public way to choose the old strategy, but it reads one.
    ByteArrayOutputStream empty = new ByteArrayOutputStream();
    BloomFilter.create(funnel, keys.size() / 2, 0.03).writeTo(empty);
    byte[] bytes = empty.toByteArray();
    bytes[0] = (byte) (name.endsWith("32") ? 0 : 1);
    BloomFilter<T> theirs = BloomFilter.readFrom(new ByteArrayInputStream(bytes), funnel);
    keys.subList(0, keys.size() / 2).forEach(theirs::put);
    try (var out = Files.newOutputStream(Path.of(name + ".theirs"))) {
      theirs.writeTo(out);
    }
    answer(theirs, keys, name + ".theirs.answers");
    try (var in = Files.newInputStream(Path.of(name + ".ours"))) {
      answer(BloomFilter.<T>readFrom(in, funnel), keys, name + ".ours.answers");
    }
  }

  public static void main(String[] names) throws Exception {
    for (String name : names) {
      switch (name.split("-")[0]) {
        case "utf8" -> serve(name, Funnels.stringFunnel(StandardCharsets.UTF_8), key -> key);
        case "utf16" -> serve(name, Funnels.unencodedCharsFunnel(), key -> key);
        case "bytes" -> serve(name, Funnels.byteArrayFunnel(), key -> key.getBytes(StandardCharsets.UTF_8));
        case "int" -> serve(name, Funnels.integerFunnel(), Integer::valueOf);
        default -> serve(name, Funnels.longFunnel(), Long::valueOf);
      }
    }
  }
}
