import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;

/** Work for the JVM's compilers, its collector, its handler of faults, and its native libraries. */
public class Work {
    static int lengthOf(String text) {
        try {
            return text.length();
        } catch (NullPointerException caught) {
            return -1;
        }
    }

    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    public static void main(String[] arguments) throws Exception {
        String text = Files.readString(Path.of("text"));
        var counts = Arrays.stream(text.toLowerCase().split("\\W+")).parallel()
            .collect(Collectors.groupingBy(word -> word, TreeMap::new, Collectors.counting()));
        System.out.println(System.getProperty("java.home") + " " + counts.subMap("lic", "lid"));

        long sum = 0;
        for (int i = 0; i < 3_000_000; i++)
            sum += lengthOf(i % 100_000 == 99_999 ? null : "n" + i);
        System.gc();
        try {
            descend(0);
        } catch (StackOverflowError caught) {
            System.out.println("too deep, after " + sum);
        }

        var packed = new ByteArrayOutputStream();
        try (var stream = new GZIPOutputStream(packed)) {
            stream.write(text.getBytes());
        }
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(packed.toByteArray());
        System.out.println(new BigInteger(1, digest).pow(3).toString(36));
    }
}
