package dev.heddle.inspect;

import dev.heddle.codegen.Counters;
import dev.heddle.schedule.Target;

/** A device's peak rates, from its data sheet. A fused multiply-add counts as one operation. */
record Roofline(String device, double bytesPerMicro, double operationsPerMicro) {
    static Roofline of(Target target) {
        return switch (target) {
            case SM_80 -> new Roofline("A100 SXM 80 GB", 2.039e6, 9.75e6);
            case SM_90, JVM -> new Roofline("H100 SXM", 3.35e6, 33.5e6);
        };
    }

    double micros(long sectors, long operations) {
        return Math.max(
                (double) sectors * Counters.SECTOR_BYTES / bytesPerMicro, (double) operations / operationsPerMicro);
    }
}
