/** What a schedule means for given sizes: kernels, elections and storage. Not promised to last. */
package dev.heddle.schedule.internal.plan;
