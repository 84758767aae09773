package dev.heddle.sim.internal.checked;

import dev.heddle.codegen.Finding;
import dev.heddle.codegen.internal.kernel.Kernel;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Keeps all the blocks of a launch alive, and takes each in turn as far as its next barrier across the grid. Each has a
 * virtual thread to hold its place, but only one runs at a time, so the run is repeatable.
 */
final class CooperativeLaunch {
    private final Semaphore paused = new Semaphore(0);

    private final class Resident {
        private final Semaphore resumed = new Semaphore(0);
        private final Interpreter interpreter;
        private final FutureTask<?> work;
        private boolean waiting;

        Resident(Function<Runnable, Interpreter> interpreters, List<Long> coordinates) {
            this.interpreter = interpreters.apply(this::awaitOthers);
            this.work = new FutureTask<>(() -> interpreter.runBlock(coordinates), null);
            Thread.startVirtualThread(() -> {
                resumed.acquireUninterruptibly();
                work.run();
                paused.release();
            });
        }

        private void awaitOthers() {
            waiting = true;
            paused.release();
            resumed.acquireUninterruptibly();
        }

        void advance() {
            waiting = false;
            resumed.release();
            paused.acquireUninterruptibly();
        }
    }

    private CooperativeLaunch() {}

    static void run(
            Kernel kernel, Function<Runnable, Interpreter> interpreters, CheckedRun run, Stream<List<Long>> blocks) {
        CooperativeLaunch launch = new CooperativeLaunch();
        List<Resident> all = blocks.map(coordinates -> launch.new Resident(interpreters, coordinates))
                .toList();
        List<Resident> live = all;
        while (!live.isEmpty()) {
            live.forEach(Resident::advance);
            live = live.stream().filter(resident -> resident.waiting).toList();
            if (!live.isEmpty()) {
                findDeadlock(live.getFirst().interpreter.block, all);
            }
            run.era++;
        }
        for (Resident resident : all) {
            if (resident.work.state() == Future.State.FAILED && resident.work.exceptionNow() instanceof Error error) {
                throw error;
            } else if (resident.work.state() == Future.State.FAILED) {
                throw new IllegalStateException(
                        "a block of " + kernel.name() + " failed", resident.work.exceptionNow());
            }
        }
    }

    /** A device would hang here. The simulator reports it and lets the waiting blocks go on. */
    private static void findDeadlock(Block waiter, List<Resident> all) {
        all.stream()
                .filter(other -> !other.waiting || other.interpreter.block.line != waiter.line)
                .findFirst()
                .ifPresent(other -> waiter.report(
                        Finding.Kind.DEADLOCK,
                        "",
                        0,
                        () -> "this barrier across the grid waits for block "
                                + other.interpreter.block.clock.coordinates
                                + (other.waiting
                                        ? ", which waits at line " + other.interpreter.block.line
                                        : ", which has ended")));
    }
}
