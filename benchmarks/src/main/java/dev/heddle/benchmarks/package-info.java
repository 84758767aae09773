/** JMH benchmarks that compare schedules in the fast simulator. */
package dev.heddle.benchmarks;
