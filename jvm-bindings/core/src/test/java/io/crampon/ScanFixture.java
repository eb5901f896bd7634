package io.crampon;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One data file of several row groups with deletes, and for each test a fresh scan of it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
abstract class ScanFixture {
    TestTable table;
    DataFile file;
    ScanDescription description;
    SplitDescription split;
    TestStorage storage;
    Context context;
    Scan scan;

    @BeforeAll
    void writeTable(@TempDir Path folder) throws IOException {
        table = new TestTable(folder, 1);
        file = table.append("north", 400);
        table.deletePositions(file, 0.1);
        table.deleteEqual(file, 20, "id");
        try (IcebergTable ours = IcebergTable.at(table.location()).open();
                Plan plan = ours.newPlan().batchSize(50).build()) {
            description = plan.scan();
            split = plan.nextSplit();
        }
    }

    @BeforeEach
    void createScan() {
        storage = new TestStorage();
        context = Context.builder().deleteCacheBytes(0).build();
        scan = Scan.create(context, storage, description);
    }

    @AfterEach
    void closeScan() {
        scan.close();
        context.close();
    }

    Batch firstBatch() {
        try (SplitReader reader = scan.open(split)) {
            return reader.next();
        }
    }
}
