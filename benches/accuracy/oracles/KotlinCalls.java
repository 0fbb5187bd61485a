// The calls of a Kotlin project, by the K1 front end: KotlinCalls FILE... -- STDLIB_JAR
import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiFile;
import com.intellij.psi.PsiNameIdentifierOwner;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.BindingContext;
import org.jetbrains.kotlin.resolve.DescriptorToSourceUtils;
import org.jetbrains.kotlin.resolve.calls.model.ResolvedCall;
import org.jetbrains.kotlin.resolve.calls.model.VariableAsFunctionResolvedCall;
import org.jetbrains.kotlin.resolve.calls.util.CallUtilKt;
import org.jetbrains.kotlin.types.error.ErrorUtils;

@SuppressWarnings("deprecation")
public class KotlinCalls {
    public static void main(String[] arguments) {
        var configuration = new CompilerConfiguration();
        configuration.put(CommonConfigurationKeys.MODULE_NAME, "corpus");
        configuration.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        configuration.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
        JvmContentRootsKt.addJvmClasspathRoot(configuration, new File(arguments[arguments.length - 1]));
        for (var file : List.of(arguments).subList(0, arguments.length - 2)) {
            ContentRootsKt.addKotlinSourceRoot(configuration, new File(file).getAbsolutePath());
        }
        var environment = KotlinCoreEnvironment.createForProduction(
                Disposer.newDisposable(), configuration, EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var bindings = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
                        environment.getProject(),
                        environment.getSourceFiles(),
                        new NoScopeRecordCliBindingTrace(environment.getProject()),
                        configuration,
                        environment::createPackagePartProvider)
                .getBindingContext();
        for (var file : environment.getSourceFiles()) {
            read(file, bindings);
        }
        System.exit(0);
    }

    static void read(KtFile file, BindingContext bindings) {
        System.out.println("file\t" + path(file));
        for (var element : PsiTreeUtil.findChildrenOfType(file, KtElement.class)) {
            if (isFunction(element)) {
                var range = element.getTextRange();
                var lines = line(file, range.getStartOffset()) + "\t" + line(file, range.getEndOffset());
                System.out.println("function\t" + path(file) + "\t" + lines);
            }
            var name = element instanceof KtCallElement call ? call.getCalleeExpression() : infixName(element);
            var resolved = name == null ? null : CallUtilKt.getResolvedCall(element, bindings);
            if (resolved != null && !ErrorUtils.isError(resolved.getResultingDescriptor())) {
                call(name, resolved, element instanceof KtExpression);
            }
        }
    }

    static boolean isFunction(KtElement element) {
        return element instanceof KtNamedFunction function && function.getName() != null
                || element instanceof KtSecondaryConstructor
                || element instanceof KtProperty property && !property.isLocal();
    }

    static KtExpression infixName(KtElement element) {
        return element instanceof KtBinaryExpression binary && binary.getOperationReference().getIdentifier() != null
                ? binary.getOperationReference()
                : null;
    }

    static void call(PsiElement site, ResolvedCall<?> resolved, boolean isExpression) {
        var callee = resolved.getResultingDescriptor().getOriginal();
        // Without the dependencies, a call that does not fit may well be of one of theirs.
        var isRequired = isExpression && resolved.getStatus().isSuccess();
        if (resolved instanceof VariableAsFunctionResolvedCall held) {
            report(false, site, held.getVariableCall().getResultingDescriptor());
            report(false, site, callee);
        } else if (callee instanceof ConstructorDescriptor constructor) {
            report(isRequired, site, constructor.getConstructedClass());
            report(false, site, callee);
        } else {
            var isAbstract = callee instanceof MemberDescriptor member && member.getModality() == Modality.ABSTRACT;
            report(isRequired && !isAbstract, site, callee);
        }
    }

    static void report(boolean isRequired, PsiElement site, DeclarationDescriptor callee) {
        var named = callee instanceof ConstructorDescriptor ? callee.getContainingDeclaration() : callee;
        var head = "\t" + place(site) + "\t" + named.getName() + "\t";
        var declared = DescriptorToSourceUtils.getEffectiveReferencedDescriptors(callee.getOriginal());
        for (var descriptor : declared) {
            var source = DescriptorToSourceUtils.getSourceFromDescriptor(descriptor.getOriginal());
            // One module with both `expect` and `actual` is not how either is compiled.
            if (isMultiplatform(source)) {
                continue;
            }
            // What the compiler generates, such as `copy`, has its class for a source.
            var isWritten = source instanceof KtNamedFunction || callee instanceof ClassDescriptor;
            var record = isRequired && isWritten && declared.size() == 1 ? "call" : "optional";
            System.out.println(record + head + (source instanceof KtElement ? place(source) : "..\t0"));
        }
        if (declared.isEmpty()) {
            System.out.println("optional" + head + "..\t0");
        }
    }

    static boolean isMultiplatform(PsiElement element) {
        if (element instanceof KtDeclaration declaration
                && (declaration.hasModifier(KtTokens.EXPECT_KEYWORD) || declaration.hasModifier(KtTokens.ACTUAL_KEYWORD))) {
            return true;
        }
        var owner = PsiTreeUtil.getParentOfType(element, KtClassOrObject.class);
        return owner != null && owner.hasModifier(KtTokens.EXPECT_KEYWORD);
    }

    static String place(PsiElement element) {
        var name = element instanceof PsiNameIdentifierOwner owner ? owner.getNameIdentifier() : null;
        var file = element.getContainingFile();
        return path(file) + "\t" + line(file, (name == null ? element : name).getTextOffset());
    }

    static String path(PsiFile file) {
        return Path.of("").toAbsolutePath().relativize(Path.of(file.getVirtualFile().getPath())).toString();
    }

    static long line(PsiFile file, int offset) {
        return file.getViewProvider().getContents().subSequence(0, offset).chars().filter(c -> c == '\n').count() + 1;
    }
}
