/** What to compute: tensor expressions, fusions, host tensors and diagnostics. */
package dev.heddle.ir;
