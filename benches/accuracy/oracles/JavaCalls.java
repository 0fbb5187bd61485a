// The calls of a Java project, by javac: JavaCalls FILE...
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.lang.model.element.*;
import javax.tools.ToolProvider;

public class JavaCalls extends TreePathScanner<Void, Void> {
    static Trees trees;

    public static void main(String[] files) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var sources = compiler.getStandardFileManager(null, null, null).getJavaFileObjects(files);
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-encoding", "UTF-8");
        var task = (JavacTask) compiler.getTask(null, null, diagnostic -> {}, options, null, sources);
        var units = task.parse();
        task.analyze();
        trees = Trees.instance(task);
        for (var unit : units) {
            System.out.println("file\t" + path(unit));
            new JavaCalls().scan(unit, null);
        }
    }

    @Override
    public Void visitMethod(MethodTree method, Void unused) {
        var unit = getCurrentPath().getCompilationUnit();
        if (end(unit, method) >= 0) {
            var lines = line(unit, start(unit, method)) + "\t" + line(unit, end(unit, method));
            System.out.println("function\t" + path(unit) + "\t" + lines);
        }
        return super.visitMethod(method, unused);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
        if (trees.getElement(getCurrentPath()) instanceof ExecutableElement callee) {
            var isRequired = callee.getKind() == ElementKind.METHOD && !callee.getModifiers().contains(Modifier.ABSTRACT);
            report(isRequired, call.getMethodSelect(), callee);
        }
        return super.visitMethodInvocation(call, unused);
    }

    @Override
    public Void visitNewClass(NewClassTree creation, Void unused) {
        var type = trees.getElement(new TreePath(getCurrentPath(), creation.getIdentifier()));
        if (type != null && trees.getElement(getCurrentPath()) instanceof ExecutableElement constructor) {
            report(creation.getClassBody() == null, creation.getIdentifier(), type);
            report(false, creation.getIdentifier(), constructor);
        }
        return super.visitNewClass(creation, unused);
    }

    void report(boolean isRequired, Tree site, Element callee) {
        var unit = getCurrentPath().getCompilationUnit();
        // The call of `super()` that the compiler adds has a start but no end.
        var offset = Math.max(end(unit, site), start(unit, site));
        var named = callee.getKind() == ElementKind.CONSTRUCTOR ? callee.getEnclosingElement() : callee;
        var name = named.getSimpleName().toString();
        var record = isRequired && end(unit, site) >= 0 ? "call\t" : "optional\t";
        System.out.println(record + path(unit) + "\t" + line(unit, offset) + "\t" + name + "\t" + place(callee, name));
    }

    /** javac gives the start of a declaration, and its name is the first such word after its modifiers. */
    static String place(Element element, String name) {
        var found = trees.getPath(element);
        if (found == null || end(found.getCompilationUnit(), found.getLeaf()) < 0) {
            return "..\t0";
        }
        var unit = found.getCompilationUnit();
        var leaf = found.getLeaf();
        var modifiers = leaf instanceof MethodTree method ? method.getModifiers() : ((ClassTree) leaf).getModifiers();
        var from = (int) Math.max(start(unit, leaf), end(unit, modifiers));
        try {
            var word = Pattern.compile("\\b" + Pattern.quote(name) + "\\b").matcher(unit.getSourceFile().getCharContent(true));
            return path(unit) + "\t" + line(unit, word.find(from) ? word.start() : from);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static long start(CompilationUnitTree unit, Tree tree) {
        return trees.getSourcePositions().getStartPosition(unit, tree);
    }

    static long end(CompilationUnitTree unit, Tree tree) {
        return trees.getSourcePositions().getEndPosition(unit, tree);
    }

    static long line(CompilationUnitTree unit, long offset) {
        return unit.getLineMap().getLineNumber(offset);
    }

    static Path path(CompilationUnitTree unit) {
        return Path.of("").toAbsolutePath().relativize(Path.of(unit.getSourceFile().toUri()).normalize());
    }
}
