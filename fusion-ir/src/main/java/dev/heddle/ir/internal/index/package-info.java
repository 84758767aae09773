/** Integer arithmetic on extents and loop indices. Not promised to last. */
package dev.heddle.ir.internal.index;
