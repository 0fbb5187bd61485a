// The calls of a Go module, by go/types: go_calls FILE... -- MODULE
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"strings"
)

var (
	positions = token.NewFileSet()
	standard  = importer.ForCompiler(positions, "source", nil)
	module    = os.Args[len(os.Args)-1]
	// The files of each package, by import path.
	sources = map[string][]*ast.File{}
	checked = map[string]*types.Package{}
	info    = &types.Info{Uses: map[*ast.Ident]types.Object{}}
)

type project struct{}

// Import checks a package of the module. Other modules are not loaded.
func (project) Import(name string) (*types.Package, error) {
	if sources[name] == nil {
		if strings.Contains(name, ".") {
			return nil, os.ErrNotExist
		}
		return standard.Import(name)
	}
	if _, isStarted := checked[name]; !isStarted {
		checked[name] = nil
		config := types.Config{Importer: project{}, Error: func(error) {}}
		checked[name], _ = config.Check(name, positions, sources[name], info)
	}
	return checked[name], nil
}

func place(position token.Pos) string {
	found := positions.Position(position)
	if !found.IsValid() || path.IsAbs(found.Filename) {
		return "..\t0"
	}
	return fmt.Sprintf("%s\t%d", found.Filename, found.Line)
}

func report(callee ast.Expr) {
	switch expression := callee.(type) {
	case *ast.SelectorExpr:
		report(expression.Sel)
	case *ast.IndexExpr:
		report(expression.X)
	case *ast.Ident:
		object := info.Uses[expression]
		if object == nil {
			return
		}
		record := "optional"
		if function, isFunction := object.(*types.Func); isFunction {
			if receiver := function.Signature().Recv(); receiver == nil || !types.IsInterface(receiver.Type()) {
				record = "call"
			}
		}
		fmt.Printf("%s\t%s\t%s\t%s\n", record, place(expression.Pos()), object.Name(), place(object.Pos()))
	}
}

func visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.FuncDecl:
		fmt.Printf("function\t%s\t%d\n", place(node.Pos()), positions.Position(node.End()).Line)
	case *ast.CallExpr:
		report(node.Fun)
	}
	return true
}

func main() {
	for _, name := range os.Args[1 : len(os.Args)-2] {
		if isBuilt, _ := build.Default.MatchFile(path.Dir(name), path.Base(name)); !isBuilt {
			continue
		}
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			panic(err)
		}
		importPath := path.Join(module, path.Dir(name))
		if strings.HasSuffix(file.Name.Name, "_test") {
			importPath += "_test"
		}
		sources[importPath] = append(sources[importPath], file)
		fmt.Printf("file\t%s\n", name)
	}
	for importPath, files := range sources {
		project{}.Import(importPath)
		for _, file := range files {
			ast.Inspect(file, visit)
		}
	}
}
