package example;

import java.nio.file.Path;

/** Usage: {@code java -jar crampon-example.jar NEW_FOLDER [ROWS]}. Fails if an answer differs from Java's. */
public final class Demo {
    private Demo() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length < 1 || arguments.length > 2) {
            System.err.println("usage: java -jar crampon-example.jar NEW_FOLDER [ROWS]");
            System.exit(2);
        }
        String folder = Path.of(arguments[0]).toAbsolutePath().normalize().toString();
        int rows = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 1_000_000;

        OrdersTable.write(folder, rows);
        System.out.printf(
                "Iceberg Java wrote %,d rows to %s, with position deletes, equality deletes and deletion vectors.%n%n",
                rows, arguments[0]);
        ScanTable.run(folder);
        System.out.println();
        SortNames.run(rows / 5);
    }
}
