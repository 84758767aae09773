/** An interpreter of the expanded kernel IR that reports faults. Not promised to last. */
package dev.heddle.sim.internal.checked;
