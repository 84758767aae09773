/** The state of a schedule and the primitives that change it. Not promised to last. */
package dev.heddle.schedule.internal;
