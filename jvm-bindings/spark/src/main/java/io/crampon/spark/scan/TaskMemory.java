package io.crampon.spark.scan;

import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.TaskMemoryManager;

/** Charges a reader's native memory to its task, so that the task's other operators spill sooner. */
final class TaskMemory extends MemoryConsumer {
    private long wanted;

    private TaskMemory(TaskMemoryManager manager) {
        super(manager, manager.getTungstenMemoryMode());
    }

    static TaskMemory of(TaskContext task) {
        return new TaskMemory(task.taskMemoryManager());
    }

    /** A scan that stock Spark could run does not fail because less was granted. */
    void resize(long bytes) {
        if (bytes > wanted) {
            acquireMemory(bytes - getUsed());
        } else if (bytes < getUsed()) {
            freeMemory(getUsed() - bytes);
        }
        wanted = bytes;
    }

    /** A reader has nothing that it could write out. */
    @Override
    public long spill(long size, MemoryConsumer trigger) {
        return 0;
    }
}
