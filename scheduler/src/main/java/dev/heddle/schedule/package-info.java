/** How to compute a fusion: loop transforms, placement and thread bindings. */
package dev.heddle.schedule;
