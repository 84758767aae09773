package dev.heddle.tune;

import dev.heddle.benchmarks.internal.Machine;
import dev.heddle.benchmarks.internal.Timing;
import dev.heddle.codegen.Backend;
import dev.heddle.codegen.Executable;
import dev.heddle.codegen.Result;
import dev.heddle.schedule.Schedule;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** Times candidates on the fast simulator or a GPU. */
final class TimingJudge implements Judge {
    /** About as long as the JIT takes over one kernel's loops. */
    private static final double STEADY_MILLIS = 250;

    private static final int ROUNDS = 9;
    private static final double ROUND_MILLIS = 20;

    private final Job job;
    private final Backend backend;

    TimingJudge(Job job, Machine machine) {
        this.job = job;
        this.backend = machine.open(job.target());
    }

    @Override
    public double micros(Schedule candidate) {
        try (Executable.Call call = job.bind(backend, candidate)) {
            job.verified(call.run());
            return 1000 * Timing.warmUp(call, STEADY_MILLIS);
        }
    }

    /** They take turns, so that a noisy moment hits them all. */
    @Override
    public List<Double> compare(List<Schedule> finalists) {
        List<Executable.Call> calls =
                finalists.stream().map(schedule -> job.bind(backend, schedule)).toList();
        double slowest = calls.stream()
                .mapToDouble(call -> Timing.warmUp(call, STEADY_MILLIS))
                .max()
                .orElseThrow();
        int repeat = Math.clamp(Math.round(ROUND_MILLIS / slowest), 1, 1000);
        double[][] millis = new double[calls.size()][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (int finalist = 0; finalist < calls.size(); finalist++) {
                millis[finalist][round] = Timing.median(calls.get(finalist), repeat);
            }
        }
        return Stream.of(millis)
                .map(rounds -> 1000 * new Median().evaluate(rounds))
                .toList();
    }

    @Override
    public void check(Schedule winner) {
        Result _ = job.runChecked(winner, job.options());
    }

    @Override
    public void close() {
        backend.close();
    }
}
