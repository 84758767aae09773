/** What the two simulators share. Not promised to last. */
package dev.heddle.sim.internal;
