package dev.heddle.ir;

/** What a pointwise operation can read: a tensor, a literal or an extent. More kinds may be added. */
public sealed interface Operand permits TensorView, Literal, Extent {}
