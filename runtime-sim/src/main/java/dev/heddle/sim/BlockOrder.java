package dev.heddle.sim;

/** The order in which simulated blocks start. A correct kernel gives the same bits in all of them. */
public enum BlockOrder {
    FORWARD,
    REVERSE,
    /** A shuffle that depends only on the seed and the number of blocks. */
    RANDOM
}
