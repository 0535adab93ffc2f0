package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/packages"
)

// folders hold every struct that a page shows, nested ones included.
var folders = []string{"engine", "reports", "internal/config", "internal/nightly"}

// source is the types of some packages, with their comments.
type source struct {
	scopes   map[string]*types.Scope // by folder
	comments map[token.Pos]string    // by the position of a type's or a field's name
}

func loadSource(checkout string) (*source, error) {
	var patterns []string
	for _, folder := range folders {
		patterns = append(patterns, "./"+folder)
	}
	config := &packages.Config{Dir: checkout, Mode: packages.NeedName | packages.NeedModule | packages.NeedTypes | packages.NeedSyntax}
	loaded, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, err
	}
	s := &source{scopes: map[string]*types.Scope{}, comments: map[token.Pos]string{}}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
		s.scopes[pkg.PkgPath[len(pkg.Module.Path)+1:]] = pkg.Types.Scope()
		for _, file := range pkg.Syntax {
			ast.Inspect(file, s.noteComments)
		}
	}
	return s, nil
}

func (s *source) noteComments(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			if spec, isType := spec.(*ast.TypeSpec); isType {
				s.comments[spec.Name.Pos()] = node.Doc.Text()
			}
		}
	case *ast.Field:
		for _, name := range node.Names {
			s.comments[name.Pos()] = node.Doc.Text() + node.Comment.Text()
		}
	}
	return true
}

// lookUp returns the struct of a section, and its comment.
func (s *source) lookUp(of section) (*types.Struct, string, error) {
	if object := s.scopes[of.folder].Lookup(of.typeName); object != nil {
		if fields, isStruct := object.Type().Underlying().(*types.Struct); isStruct {
			return fields, s.comments[object.Pos()], nil
		}
	}
	return nil, "", fmt.Errorf("%s has no struct %s", of.folder, of.typeName)
}
