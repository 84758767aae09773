package dev.heddle.inspect;

import dev.heddle.ir.DType;
import dev.heddle.schedule.Memory;

/**
 * One array that a kernel uses.
 *
 * @param bytes for registers, of one thread, and for shared memory, of one block
 * @param reason why it exists and lives where it does
 */
public record BufferReport(String name, DType dtype, Memory memory, long bytes, String reason) {}
