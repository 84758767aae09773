package dev.heddle.cli;

import java.util.concurrent.Semaphore;

/** While it is open, Ctrl-C interrupts the thread that opened it, and the process waits for it to be closed. */
final class Interruption implements AutoCloseable {
    private final Semaphore closed = new Semaphore(0);
    private final Thread hook;

    Interruption(Runnable notice) {
        Thread worker = Thread.currentThread();
        hook = new Thread(() -> {
            notice.run();
            worker.interrupt();
            closed.acquireUninterruptibly();
        });
        Runtime.getRuntime().addShutdownHook(hook);
    }

    @Override
    public void close() {
        closed.release();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException _) {
            // The hook has run, and the process is about to end.
        }
    }
}
