package dev.heddle.ir;

/** What a pointwise operation can read: a tensor, a literal, an extent or a formula. More kinds may be added. */
public sealed interface Operand permits TensorView, Literal, Extent, Formula {}
