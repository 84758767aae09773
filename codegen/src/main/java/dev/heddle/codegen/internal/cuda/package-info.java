/** Spells the expanded kernel IR as CUDA. Not promised to last. */
package dev.heddle.codegen.internal.cuda;
