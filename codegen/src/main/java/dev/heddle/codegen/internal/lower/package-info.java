/** Builds the kernel IR from a plan. Not promised to last. */
package dev.heddle.codegen.internal.lower;
