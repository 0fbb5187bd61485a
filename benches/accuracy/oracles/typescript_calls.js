// The calls of a TypeScript project, by its checker: typescript_calls.js FILE...
import { createRequire } from 'node:module';
import { relative } from 'node:path';

// TYPESCRIPT is the folder of TypeScript 5. The project's own is a later one, which has no such interface.
const ts = createRequire(import.meta.url)(process.env.TYPESCRIPT ?? 'typescript');

/** @typedef {any} SyntaxNode */

const files = process.argv.slice(2);
const program = ts.createProgram(files, {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  strict: true,
  types: [],
});
const checker = program.getTypeChecker();

/** @param {...(string | number)} fields */
const print = (...fields) => process.stdout.write(`${fields.join('\t')}\n`);

/**
 * @param {SyntaxNode} node
 * @param {number} [offset]
 * @returns {[string, number]}
 */
function place(node, offset = node.getStart()) {
  const file = node.getSourceFile();
  return [relative('.', file.fileName), file.getLineAndCharacterOfPosition(offset).line + 1];
}

/** @param {SyntaxNode} call */
function report(call) {
  const site = ts.isPropertyAccessExpression(call.expression) ? call.expression.name : call.expression;
  let symbol = checker.getSymbolAtLocation(site);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  /** @type {SyntaxNode[]} */
  const declarations = symbol?.declarations ?? [];
  const bodies = declarations.filter((one) => ts.isClassDeclaration(one) || ('body' in one && one.body));
  for (const declaration of declarations) {
    const name = ts.getNameOfDeclaration(declaration) ?? declaration;
    const isRequired = bodies.length === 1 && bodies[0] === declaration && !ts.isAccessor(declaration);
    const record = isRequired && site.kind !== ts.SyntaxKind.SuperKeyword ? 'call' : 'optional';
    print(record, ...place(site), symbol?.name ?? '', ...place(name));
  }
  const signature = checker.getResolvedSignature(call)?.declaration;
  if (signature && ts.isConstructorDeclaration(signature)) {
    for (const constructor of signature.parent.members.filter(ts.isConstructorDeclaration)) {
      print('optional', ...place(site), signature.parent.name?.text ?? '', ...place(constructor));
    }
  }
}

/** @param {SyntaxNode} node */
function visit(node) {
  const isAnonymous = ts.isArrowFunction(node) || ts.isFunctionExpression(node);
  const isTopLevelVariable = ts.isVariableStatement(node) && ts.isSourceFile(node.parent);
  if ((ts.isFunctionLike(node) && 'body' in node && node.body && !isAnonymous) || isTopLevelVariable) {
    print('function', ...place(node), place(node, node.end)[1]);
  }
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) report(node);
  ts.forEachChild(node, visit);
}

for (const file of files) {
  const source = program.getSourceFile(file);
  print('file', file);
  if (source) visit(source);
}
