// Prints whether a filter holds each key: java -cp /usr/share/java/jna.jar Lookup.java FILE KEY...
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

public class Lookup {
  interface Bitsieve extends Library {
    String bitsieve_last_error();

    int bitsieve_open(String path, byte follow, PointerByReference filter);

    int bitsieve_contains(Pointer filter, byte[] key, long size, byte[] hit);

    void bitsieve_close(Pointer filter);
  }

  static final Bitsieve C = Native.load("bitsieve", Bitsieve.class);

  static void check(int status) throws IOException {
    if (status != 0) throw new IOException(C.bitsieve_last_error());
  }

  public static void main(String[] args) throws IOException {
    PointerByReference filter = new PointerByReference();
    check(C.bitsieve_open(args[0], (byte) 1, filter));
    try {
      for (int i = 1; i < args.length; i++) {
        byte[] key = args[i].getBytes(StandardCharsets.UTF_8);
        byte[] hit = new byte[1];
        check(C.bitsieve_contains(filter.getValue(), key, key.length, hit));
        System.out.println(args[i] + " " + (hit[0] != 0));
      }
    } finally {
      C.bitsieve_close(filter.getValue());
    }
  }
}
