// The calls of a C# project, by Roslyn: Calls FILE... -- SYMBOL...
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var files = args.TakeWhile(argument => argument != "--").ToList();
var options = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: args.Skip(files.Count + 1));
var trees = files.Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), options, file)).ToList();
var framework = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(Path.PathSeparator);
var compilation = CSharpCompilation.Create(
    "corpus",
    trees,
    framework.Select(assembly => MetadataReference.CreateFromFile(assembly)),
    new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));

foreach (var tree in trees)
{
    Console.WriteLine($"file\t{tree.FilePath}");
    var model = compilation.GetSemanticModel(tree);
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        if (node is BaseMethodDeclarationSyntax or BasePropertyDeclarationSyntax or LocalFunctionStatementSyntax)
        {
            var span = node.GetLocation().GetLineSpan();
            Console.WriteLine($"function\t{tree.FilePath}\t{span.StartLinePosition.Line + 1}\t{span.EndLinePosition.Line + 1}");
        }
        if (node is InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax
            && model.GetSymbolInfo(node).Symbol is IMethodSymbol method)
        {
            Call(model, node, (method.ReducedFrom ?? method).OriginalDefinition);
        }
        else if (node is BaseObjectCreationExpressionSyntax && model.GetTypeInfo(node).Type is { } type)
        {
            Report(false, node, type);
        }
    }
}

static void Call(SemanticModel model, SyntaxNode node, IMethodSymbol method)
{
    if (node is not InvocationExpressionSyntax invocation)
    {
        Report(node is BaseObjectCreationExpressionSyntax, node, method.ContainingType);
        Report(false, node, method);
        return;
    }
    var name = invocation.Expression is MemberAccessExpressionSyntax access ? access.Name : invocation.Expression;
    if (method.MethodKind != MethodKind.DelegateInvoke)
    {
        Report(!method.IsAbstract, name, method.PartialImplementationPart ?? method);
    }
    else if (model.GetSymbolInfo(name).Symbol is { } variable)
    {
        Report(false, name, variable.OriginalDefinition);
    }
}

static void Report(bool isRequired, SyntaxNode site, ISymbol callee)
{
    var name = callee is IMethodSymbol { MethodKind: MethodKind.Constructor } ? callee.ContainingType.Name : callee.Name;
    // A partial class is in several places, and any of them will do.
    var record = isRequired && callee.Locations.Length == 1 ? "call" : "optional";
    foreach (var location in callee.Locations)
    {
        Console.WriteLine($"{record}\t{Place(site.GetLocation())}\t{name}\t{Place(location)}");
    }
}

static string Place(Location location) =>
    location.IsInSource ? $"{location.SourceTree.FilePath}\t{location.GetLineSpan().StartLinePosition.Line + 1}" : "..\t0";
