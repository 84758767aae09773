/** What the backends have in common. Nothing here is promised to last. */
@NullMarked
package dev.heddle.codegen.internal;

import org.jspecify.annotations.NullMarked;
