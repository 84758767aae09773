/** Shared between Heddle's modules. Not promised to last. */
package dev.heddle.ir.internal;
