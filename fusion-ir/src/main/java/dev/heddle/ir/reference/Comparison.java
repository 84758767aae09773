package dev.heddle.ir.reference;

import java.util.Optional;

/**
 * How one output compares with the reference.
 *
 * @param mismatches the number of elements that are further off than rounding can explain
 * @param firstMismatch a description of the first of them
 * @param largestError the largest absolute difference; infinite if only one side has a NaN or an infinity
 * @param correlation Pearson's, over the elements that are finite on both sides; NaN if either side is constant
 */
public record Comparison(
        String output, long mismatches, Optional<String> firstMismatch, double largestError, double correlation) {
    /** Whether every element is within its tolerance. The correlation plays no part. */
    public boolean passed() {
        return mismatches == 0;
    }
}
