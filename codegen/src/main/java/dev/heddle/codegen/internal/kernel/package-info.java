/** The kernel IR: the contract between lowering and the backends. Not promised to last. */
package dev.heddle.codegen.internal.kernel;
