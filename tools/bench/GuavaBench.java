import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Random;

/** Saves a Guava filter of the keys in timing.h, and prints its nanoseconds a lookup. */
public class GuavaBench {
  private static final int HELD = 10_000_000;

  private static byte[] key(long number) {
    long bits = (number + 1) * 0x2545f4914f6cdd1dL;
    bits ^= bits >>> 29;
    byte[] text = new byte[30];
    Arrays.fill(text, (byte) '/');
    for (int i = 0; i < 16; i++) text[8 + i] = (byte) ('a' + (bits >>> (4 * i) & 15));
    return text;
  }

  public static void main(String[] args) throws Exception {
    BloomFilter<byte[]> filter = BloomFilter.create(Funnels.byteArrayFunnel(), HELD, 0.01);
    for (int i = 0; i < HELD; i++) filter.put(key(i));
    try (OutputStream out = new BufferedOutputStream(new FileOutputStream(args[0]))) {
      filter.writeTo(out);
    }
    byte[][] queries = new byte[1 << 22][];
    Random random = new Random(1);
    for (int i = 0; i < queries.length; i++) queries[i] = key(random.nextInt(2 * HELD));
    double[] times = new double[7];
    for (int round = 0; round < times.length; round++) {
      long start = System.nanoTime();
      int hits = 0;
      for (byte[] query : queries) hits += filter.mightContain(query) ? 1 : 0;
      times[round] = (System.nanoTime() - start) / (double) queries.length;
      if (hits < queries.length / 3) throw new AssertionError("wrong answers");
    }
    Arrays.sort(times);
    System.out.println(times[times.length / 2]);
  }
}
