package dev.heddle.ir.internal;

import java.lang.annotation.Documented;

/** Marks a member that is public only so that another Heddle module can reach it. It is not promised to last. */
@Documented
public @interface Internal {}
