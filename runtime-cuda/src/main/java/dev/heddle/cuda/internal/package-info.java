/** The bindings to NVRTC and the CUDA driver. Nothing here is promised to last. */
@NullMarked
package dev.heddle.cuda.internal;

import org.jspecify.annotations.NullMarked;
