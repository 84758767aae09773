/** Passes over the kernel IR. Not promised to last. */
package dev.heddle.codegen.internal.passes;
