/** The reference evaluator: plain loops over the unscheduled fusion, sharing no code with lowering. */
package dev.heddle.ir.reference;
