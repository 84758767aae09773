package dev.heddle.formats;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Parses the blocks and statements of a file. */
final class Parser {
    private final Tokens tokens;
    private final ExpressionParser expressions;

    private Parser(Tokens tokens) {
        this.tokens = tokens;
        this.expressions = new ExpressionParser(tokens);
    }

    static Syntax parse(List<String> lines, String file) {
        return new Parser(new Tokens(Lexer.tokens(lines, file))).file();
    }

    private Syntax file() {
        tokens.skipBlankLines();
        if (tokens.peek().is("combiner")) {
            throw Reserved.refuse("combiner").at(tokens.peek().location());
        }
        Syntax.FusionBlock fusion = fusion();
        List<Syntax.ScheduleBlock> schedules = new ArrayList<>();
        for (tokens.skipBlankLines(); tokens.peek().kind() != Token.Kind.END_OF_FILE; tokens.skipBlankLines()) {
            if (!tokens.accept("schedule")) {
                throw tokens.expected("`schedule` (a file holds one fusion, and then its schedules)");
            }
            schedules.add(schedule());
        }
        return new Syntax(fusion, schedules);
    }

    private Syntax.FusionBlock fusion() {
        tokens.expect("fusion");
        Expr.Name name = tokens.name("the fusion's name");
        tokens.expect("(");
        List<Syntax.Parameter> parameters = tokens.separated(")", () -> {
            Expr.Name parameter = tokens.name("a parameter, as in x: f32[M, N]");
            tokens.expect(":");
            return new Syntax.Parameter(parameter, type());
        });
        List<Syntax.Line> lines = lines(true);
        if (!tokens.accept("return")) {
            throw tokens.expected("`return` and the names of the outputs");
        }
        List<Expr.Name> outputs = new ArrayList<>();
        do {
            outputs.add(tokens.name("the name of an output"));
        } while (tokens.accept(",") && !atEndOfStatement());
        endStatement();
        close();
        return new Syntax.FusionBlock(name, parameters, lines, outputs);
    }

    private Syntax.ScheduleBlock schedule() {
        Expr.Name name = tokens.name("the schedule's name");
        List<Syntax.Setting> parameters = !tokens.accept("(")
                ? List.of()
                : tokens.separated(")", () -> {
                    Expr.Name parameter = tokens.name("a parameter, as in tile = 128");
                    tokens.expect("=");
                    return new Syntax.Setting(parameter, expressions.expression());
                });
        List<Syntax.Line> lines = lines(false);
        close();
        return new Syntax.ScheduleBlock(name, parameters, lines);
    }

    private List<Syntax.Line> lines(boolean mustAssign) {
        tokens.skipBlankLines();
        tokens.expect("{");
        tokens.skipBlankLines();
        List<Syntax.Line> lines = new ArrayList<>();
        while (!tokens.peek().is("}")
                && !tokens.peek().is("return")
                && tokens.peek().kind() != Token.Kind.END_OF_FILE) {
            boolean assigns =
                    mustAssign || tokens.peek(1).is("=") || tokens.peek(1).is(",");
            lines.add(assigns ? assignment() : new Syntax.Line(List.of(), Optional.empty(), expressions.expression()));
            endStatement();
        }
        return lines;
    }

    private Syntax.Line assignment() {
        List<Expr.Name> targets = new ArrayList<>();
        Optional<Syntax.Type> type;
        do {
            targets.add(tokens.name("a statement, as in y = neg(x)"));
            type = tokens.accept(":") ? Optional.of(type()) : Optional.empty();
        } while (tokens.accept(","));
        tokens.expect("=");
        return new Syntax.Line(targets, type, expressions.expression());
    }

    private Syntax.Type type() {
        Expr.Name element = tokens.name("an element type, such as f32");
        Optional<List<Syntax.Size>> shape =
                tokens.accept("[") ? Optional.of(tokens.separated("]", this::size)) : Optional.empty();
        return new Syntax.Type(
                element, shape, tokens.accept("@") ? Optional.of(tokens.name("a layout")) : Optional.empty());
    }

    private Syntax.Size size() {
        Expr extent = expressions.expression();
        return new Syntax.Size(extent, tokens.accept("=") ? Optional.of(expressions.expression()) : Optional.empty());
    }

    private boolean atEndOfStatement() {
        return tokens.peek().is(";") || tokens.peek().is("}") || tokens.peek().kind() == Token.Kind.END_OF_LINE;
    }

    private void endStatement() {
        if (!atEndOfStatement()) {
            throw tokens.expected("the end of the statement");
        }
        tokens.accept(";");
        tokens.skipBlankLines();
    }

    private void close() {
        tokens.expect("}");
        tokens.accept(";");
    }
}
