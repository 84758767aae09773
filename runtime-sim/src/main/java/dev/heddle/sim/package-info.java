/** Runs GPU kernels on the JVM, as blocks of threads: checked for faults, or as fast as the CPU allows. */
package dev.heddle.sim;
