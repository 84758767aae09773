package dev.heddle.ir;

import dev.heddle.ir.Diagnostic.Code;
import dev.heddle.ir.internal.Internal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What is known about a fusion's arguments before it runs: the size of every extent symbol. */
public final class Signature {
    private final Map<String, Long> sizes;

    private Signature(Map<String, Long> sizes) {
        this.sizes = Collections.unmodifiableMap(sizes);
    }

    /** The signature with these sizes, and the fusion's defaults for the other symbols. */
    public static Signature of(Fusion fusion, Map<String, Long> sizes) {
        return of(fusion, sizes, Map.of());
    }

    /** The signature of a call with these arguments, one for each of the fusion's inputs. */
    public static Signature of(Fusion fusion, List<Tensor> arguments) {
        return of(fusion, Map.of(), arguments);
    }

    /** The signature of a call with one argument for each input, and with sizes for symbols that no input has. */
    public static Signature of(Fusion fusion, Map<String, Long> sizes, List<Tensor> arguments) {
        if (arguments.size() != fusion.inputs().size()) {
            throw Code.INPUT.error(
                    "`%s` takes the inputs %s, but was given %d", fusion.name(), fusion.inputs(), arguments.size());
        }
        Map<String, Tensor> byName = new HashMap<>();
        for (int i = 0; i < arguments.size(); i++) {
            byName.put(fusion.inputs().get(i).name(), arguments.get(i));
        }
        return of(fusion, sizes, byName);
    }

    /** The signature that some sizes and some arguments, by name, give together. Defaults fill in the rest. */
    public static Signature of(Fusion fusion, Map<String, Long> sizes, Map<String, Tensor> arguments) {
        return new Signature(new SizeInference(fusion, sizes, arguments).complete(_ -> null));
    }

    /** As {@link #of(Fusion, Map, Map)}, asking {@code lastResort} for a symbol that nothing binds. */
    @Internal
    public static Signature assuming(
            Fusion fusion, Map<String, Long> sizes, Map<String, Tensor> arguments, ToLongFunction<String> lastResort) {
        return new Signature(new SizeInference(fusion, sizes, arguments).complete(lastResort::applyAsLong));
    }

    public Map<String, Long> sizes() {
        return sizes;
    }

    public long size(String symbol) {
        Long size = sizes.get(symbol);
        if (size == null) {
            throw Code.NAME.error("`%s` is not an extent of this signature, which has %s", symbol, sizes.keySet());
        }
        return size;
    }

    public long[] shape(TensorView tensor) {
        return tensor.shape().stream()
                .mapToLong(extent -> extent.index().evaluate(this::size))
                .toArray();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Signature signature && sizes.equals(signature.sizes);
    }

    @Override
    public int hashCode() {
        return sizes.hashCode();
    }

    @Override
    public String toString() {
        return sizes.toString();
    }
}
