package dev.heddle.sim;

/** Which of its two translations the fast simulator runs. They give identical bits. */
public enum CodePath {
    /** Plain Java at first, since it warms up sooner, and the Vector API once a kernel has run long enough to pay. */
    AUTO,
    /** Plain Java. */
    SCALAR,
    /** The Vector API. The JVM must be started with {@code --add-modules jdk.incubator.vector}. */
    VECTOR
}
