use crate::{check, edges};

#[test]
fn imports_follow_the_module_and_package_names() {
    check(
        r#"
--- go.mod
module example.com/m/v2
--- store-lib/a.go
package kv
func Open() {}
--- api/v1/a.go
package v1
func Open() {}
--- main.go
package main
import ("example.com/m/v2/store-lib"; "example.com/m/v2/api/v1"; other "example.com/m/v2/api/v1"; "os")
func main() {
    kv.Open() ==> store-lib/a.go::Open
    v1.Open() ==> api/v1/a.go::Open
    other.Open() ==> api/v1/a.go::Open
    os.Open("")
    help() ==> help
    help := func() {}
    help()
}
--- help.go
package main
func help() {}
"#,
    );
}

#[test]
fn methods_come_from_embedded_types_and_interfaces() {
    let graph = check(
        "
--- a.go
package a
type Runner interface { Run() }
type Deep struct{}
func (Deep) Run() {}
type Far struct{ Deep }
type Near struct{}
func (*Near) Run() {}
type Both struct { Far; *Near; all map[string][]Far }
type Color int
const (
    Red Color = iota
    Green
)
func (Color) Name() {}
func open() (*Both, error) { return nil, nil }
func first[T any](all []T) T { return all[0] }
func use(r Runner) {
    both, _ := open() ==> open
    both.Run() ==> Near.Run
    both.Far.Run() ==> Deep.Run
    for _, all := range both.all { first(all).Run() } ==> first, Deep.Run
    r.Run() ==> Runner.Run
    switch v := r.(type) { case *Near: v.Run() } ==> Near.Run
    Green.Name() ==> Color.Name
}
",
    );
    assert!(edges(&graph, "implements").contains(&"Near > Runner".into()));
}

#[test]
fn build_constraints_decide_between_rivals() {
    check(
        "
--- a.go
//go:build windows || (js && !linux)

package a
func f() {}
--- b.go
// +build appengine js

package a
func f() {}
--- c.go
// +build !appengine,!js

package a
func f() {}
--- d.go
package a
func g() { f() } ==> c.go::f, ?a.go::f, ?b.go::f
",
    );
}
