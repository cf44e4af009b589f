package page

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// entryPoints are the Go functions that pass a name to the page. Those that forward a parameter to one of them need no entry.
var entryPoints = map[string]bool{"call": true, "callWithin": true, "queryTarget": true, "invocation": true}

var (
	// Script has no indentation left, so the files themselves show what is at the top level.
	definition  = regexp.MustCompile(`(?m)^(?:(?:async )?function\*?|const|let) (\w+)`)
	leadingName = regexp.MustCompile(`^\w+`)
)

func TestGoCallsOnlyFunctionsThatThePageDefines(t *testing.T) {
	defined := map[string]bool{}
	names, _ := fs.Glob(files, "*.js")
	more, _ := fs.Glob(files, "person/*.js")
	for _, name := range append(names, more...) {
		source, _ := files.ReadFile(name)
		for _, match := range definition.FindAllSubmatch(source, -1) {
			if defined[string(match[1])] {
				t.Errorf("%s defines %s again, and the files share one scope", name, match[1])
			}
			defined[string(match[1])] = true
		}
	}

	positions := token.NewFileSet()
	functions := goFunctions(t, positions)
	takers := nameTakers(functions)
	checked := 0
	for _, function := range functions {
		for _, argument := range nameArguments(function, takers) {
			literal, isLiteral := argument.(*ast.BasicLit)
			if !isLiteral {
				if stringParameter(function, argument) < 0 {
					t.Errorf("%s: name the page's function with a literal, so that it can be checked", positions.Position(argument.Pos()))
				}
				continue
			}
			text, _ := strconv.Unquote(literal.Value)
			if checked++; !defined[leadingName.FindString(text)] {
				t.Errorf("%s: no file in browser/page defines %s", positions.Position(argument.Pos()), literal.Value)
			}
		}
	}
	if checked < 50 {
		t.Errorf("found only %d calls. If the Go functions that make them were renamed, update entryPoints", checked)
	}
}

// goFunctions parses the functions of the browser package and its subpackages.
func goFunctions(t *testing.T, positions *token.FileSet) (functions []*ast.FuncDecl) {
	t.Helper()
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				functions = append(functions, function)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return functions
}

// callee tells a method from a function of the same name.
type callee struct {
	name     string
	isMethod bool
}

// nameTakers maps each function that takes the name of a page's function to the index of that parameter.
func nameTakers(functions []*ast.FuncDecl) map[callee]int {
	takers := map[callee]int{}
	for known := -1; known < len(takers); {
		known = len(takers)
		for _, function := range functions {
			index := -1
			if entryPoints[function.Name.Name] {
				index = stringParameter(function, nil)
			}
			for _, argument := range nameArguments(function, takers) {
				index = max(index, stringParameter(function, argument))
			}
			if index >= 0 {
				takers[callee{function.Name.Name, function.Recv != nil}] = index
			}
		}
	}
	return takers
}

// stringParameter returns the index of the string parameter that value names or, if value is nil, of the first one. It is -1 for none.
func stringParameter(function *ast.FuncDecl, value ast.Expr) int {
	wanted, _ := value.(*ast.Ident)
	index := 0
	for _, field := range function.Type.Params.List {
		kind, _ := field.Type.(*ast.Ident)
		for _, name := range field.Names {
			if kind != nil && kind.Name == "string" && (value == nil || wanted != nil && wanted.Name == name.Name) {
				return index
			}
			index++
		}
	}
	return -1
}

// nameArguments returns what a function passes to takers as a name. Of a concatenation, that is the start.
func nameArguments(function *ast.FuncDecl, takers map[callee]int) (arguments []ast.Expr) {
	ast.Inspect(function, func(node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return true
		}
		if index, takes := takers[calleeOf(call.Fun)]; takes && index < len(call.Args) {
			argument := call.Args[index]
			for sum, ok := argument.(*ast.BinaryExpr); ok; sum, ok = argument.(*ast.BinaryExpr) {
				argument = sum.X
			}
			arguments = append(arguments, argument)
		}
		return true
	})
	return arguments
}

func calleeOf(expression ast.Expr) callee {
	switch e := expression.(type) {
	case *ast.Ident:
		return callee{e.Name, false}
	case *ast.SelectorExpr:
		return callee{e.Sel.Name, true}
	case *ast.IndexExpr:
		return calleeOf(e.X)
	}
	return callee{}
}
