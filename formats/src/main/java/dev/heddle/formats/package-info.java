/** Files: {@code .fusion} text, {@code .npy} tensors, and kernels exported for another host. */
package dev.heddle.formats;
