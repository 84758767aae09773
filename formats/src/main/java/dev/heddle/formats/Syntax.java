package dev.heddle.formats;

import java.util.List;
import java.util.Optional;

/** A file as it was written, before any name is looked up. */
record Syntax(FusionBlock fusion, List<ScheduleBlock> schedules) {
    record FusionBlock(Expr.Name name, List<Parameter> parameters, List<Line> lines, List<Expr.Name> outputs) {}

    record Parameter(Expr.Name name, Type type) {}

    /** @param shape empty for a scalar */
    record Type(Expr.Name element, Optional<List<Size>> shape, Optional<Expr.Name> layout) {}

    record Size(Expr extent, Optional<Expr> fallback) {}

    record Line(List<Expr.Name> targets, Optional<Type> type, Expr value) {}

    record ScheduleBlock(Expr.Name name, List<Setting> parameters, List<Line> lines) {}

    record Setting(Expr.Name name, Expr value) {}
}
