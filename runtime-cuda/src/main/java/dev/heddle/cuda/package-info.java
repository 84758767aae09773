/** Runs kernels on NVIDIA GPUs. Start at {@link dev.heddle.cuda.Cuda}. */
@NullMarked
package dev.heddle.cuda;

import org.jspecify.annotations.NullMarked;
