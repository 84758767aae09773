package dev.heddle.tests;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    @Test
    void modulesUseOnlyThoseBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("fusion-ir")
                .definedBy("dev.heddle.ir..")
                .layer("scheduler")
                .definedBy("dev.heddle.schedule..")
                .layer("codegen")
                .definedBy("dev.heddle.codegen..")
                .layer("runtime-sim")
                .definedBy("dev.heddle.sim..")
                .layer("runtime-cuda")
                .definedBy("dev.heddle.cuda..")
                .layer("inspector")
                .definedBy("dev.heddle.inspect..")
                .layer("formats")
                .definedBy("dev.heddle.formats..")
                .layer("benchmarks")
                .definedBy("dev.heddle.benchmarks..", "dev.heddle.tune..", "dev.heddle.bench..")
                .layer("cli")
                .definedBy("dev.heddle.cli..")
                .whereLayer("fusion-ir")
                .mayNotAccessAnyLayer()
                .whereLayer("scheduler")
                .mayOnlyAccessLayers("fusion-ir")
                .whereLayer("codegen")
                .mayOnlyAccessLayers("fusion-ir", "scheduler")
                .whereLayer("runtime-sim")
                .mayOnlyAccessLayers("fusion-ir", "scheduler", "codegen")
                .whereLayer("runtime-cuda")
                .mayOnlyAccessLayers("fusion-ir", "scheduler", "codegen")
                .whereLayer("inspector")
                .mayOnlyAccessLayers("fusion-ir", "scheduler", "codegen", "runtime-sim")
                .whereLayer("formats")
                .mayOnlyAccessLayers("fusion-ir", "scheduler", "codegen")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .check(new ClassFileImporter().importPackages("dev.heddle"));
    }
}
