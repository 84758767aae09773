package dev.heddle.codegen.internal.passes;

import dev.heddle.codegen.internal.kernel.Kernel;
import dev.heddle.codegen.internal.kernel.Statement;
import dev.heddle.codegen.internal.kernel.Statements;
import dev.heddle.ir.internal.Namespace;
import dev.heddle.ir.internal.index.Atom;
import dev.heddle.ir.internal.index.Index;
import dev.heddle.ir.internal.index.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Names the position that a guard tests, where the guarded addresses use it again. It is only for the reader. */
final class IndexNaming {
    private final Namespace names;

    private IndexNaming(Kernel kernel) {
        this.names = kernel.names().inner();
    }

    static Kernel run(Kernel kernel) {
        IndexNaming naming = new IndexNaming(kernel);
        return kernel.with(naming.name(kernel.body()), naming.names, List.of());
    }

    private List<Statement> name(List<Statement> statements) {
        List<Statement> result = new ArrayList<>();
        List<Statement> rest = statements;
        for (int next = 0; next < rest.size(); next++) {
            Optional<Index> position = worthNaming(rest.get(next));
            if (position.isPresent()) {
                String name = names.claimNumbered("p");
                result.add(new Statement.LetIndex(name, position.get()));
                rest = Statements.withIndices(rest, index -> replace(index, position.get(), Index.size(name)));
            }
            result.add(Statements.withBody(rest.get(next), name(rest.get(next).body())));
        }
        return result;
    }

    /** Only the first guard is sure to be evaluated, but an index has no effects and cannot divide by zero. */
    private static Optional<Index> worthNaming(Statement statement) {
        if (!(statement instanceof Statement.If branch)) {
            return Optional.empty();
        }
        return branch.guards().stream()
                .flatMap(guard -> guard.indices().limit(1))
                .filter(position -> position.terms().size() > 1)
                .filter(position -> Statements.all(branch.body())
                        .flatMap(Statements::indices)
                        .anyMatch(index ->
                                !replace(index, position, Index.size("?")).equals(index)))
                .findFirst();
    }

    private static Index replace(Index index, Index position, Index name) {
        List<Term> terms = new ArrayList<>(index.terms());
        List<Term> result = new ArrayList<>();
        if (terms.containsAll(position.terms())) {
            terms.removeAll(position.terms());
            result.addAll(name.terms());
        }
        for (Term term : terms) {
            result.add(new Term(
                    term.coefficient(),
                    term.factors().stream()
                            .map(atom -> replace(atom, position, name))
                            .toList()));
        }
        return Index.sum(result);
    }

    private static Atom replace(Atom atom, Index position, Index name) {
        return switch (atom) {
            case Atom.Size _, Atom.Variable _ -> atom;
            case Atom.Binary binary -> binary.with(replace(binary.left(), position, name), binary.right());
        };
    }
}
