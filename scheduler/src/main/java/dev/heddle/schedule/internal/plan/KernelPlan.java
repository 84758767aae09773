package dev.heddle.schedule.internal.plan;

import java.util.List;

/** One kernel: its launch, and its jobs, each after its producers. */
public record KernelPlan(Geometry geometry, List<Job> jobs) {}
