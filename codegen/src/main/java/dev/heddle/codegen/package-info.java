/** Lowers a schedule to kernels, spells them as CUDA, and defines what a backend is. */
package dev.heddle.codegen;
