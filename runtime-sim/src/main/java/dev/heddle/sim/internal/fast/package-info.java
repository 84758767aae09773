/** Translates the collective kernel IR to Java, and runs it on all cores. Not promised to last. */
package dev.heddle.sim.internal.fast;
