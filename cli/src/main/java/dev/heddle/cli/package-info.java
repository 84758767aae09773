/** The {@code heddle} command: a thin layer over the Java API. */
package dev.heddle.cli;
