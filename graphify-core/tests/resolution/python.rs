use crate::{check, edges, node};

#[test]
fn imports_follow_packages_aliases_and_src_layouts() {
    check(
        "
--- src/app/__init__.py
from .core import run as start
from .extra import *
--- src/app/core.py
import json
def run():
    json.loads('')
--- src/app/json.py
def loads(text): pass
--- src/app/extra.py
def more(): pass
--- src/app/deep/leaf.py
from .. import core
from ..core import run
core.run() ==> run
run() ==> run
--- tests/test_app.py
import app.core as c, app
from app import start, more
start() ==> src/app/core.py::run
more() ==> more
c.run() ==> run
app.json.loads('') ==> loads
",
    );
}

#[test]
fn local_names_shadow_outer_ones() {
    let graph = check(
        "
--- a.py
def get(): pass
def by_parameter(get): get()
def by_loop(all):
    for get in all: get()
def by_comprehension(all): return [get() for get in all]
def by_pattern(value):
    match value:
        case [get]: get()
def by_nesting():
    def get(): pass
    get() ==> by_nesting.get
class A:
    def get(self):
        get() ==> get
        {}.get(1)
LIMIT = 3
__version__ = get() ==> get
",
    );
    assert_eq!(node(&graph, "LIMIT").lines.name, 16);
}

#[test]
fn receivers_have_the_types_that_code_gives_them() {
    let graph = check(
        "
--- a.py
from typing import Optional
class Base:
    def go(self): pass
    def chain(self): return self
    def __enter__(self): return self
    @classmethod
    def make(cls): return cls()
class Car(Base):
    def go(self):
        super().go() ==> Base.go
class Garage:
    spare: 'Optional[Car]'
    def __init__(self, all: dict[str, list[Car]]):
        self.car = Car() ==> Car
        self.all = all
    @property
    def first(self) -> Car: pass
    def use(self):
        self.car.go() ==> Car.go
        self.spare.go() ==> Car.go
        self.first.go() ==> Car.go
        for name, cars in self.all.items(): cars[0].go() ==> Car.go
        self.car.chain().go() ==> Base.chain, Car.go
        Car.make().go() ==> Base.make, Car.go
        with self.car as car: car.go() ==> Car.go
",
    );
    assert_eq!(edges(&graph, "inherits"), ["Car > Base"]);
    assert_eq!(edges(&graph, "overrides"), ["Car.go > Base.go"]);
}

const TWO_TYPES: &str = "
--- a.py
class A:
    def go(self): pass
    def copy(self) -> 'A': pass
class B:
    def go(self): pass
";

#[test]
fn branches_and_type_tests_decide_what_a_variable_is() {
    check(&format!(
        "{TWO_TYPES}
def assigned(flag):
    x = A() ==> A
    if flag:
        x = B() ==> B
        x.go() ==> B.go
    x.go() ==> A.go, B.go
def tested(x: A | B):
    if isinstance(x, B):
        x.go() ==> B.go
    else:
        x.go() ==> A.go
    x.go() ==> A.go, B.go
    if not isinstance(x, B):
        return x.go() ==> A.go
    x.go() ==> B.go
def asserted(x):
    assert isinstance(x, A)
    x.go() ==> A.go
"
    ));
}

#[test]
fn an_untyped_parameter_is_what_its_callers_agree_on() {
    let graph = check(&format!(
        "{TWO_TYPES}
class Owner:
    def __init__(self, first, second): self.first, self.part = first, None; self.second = second
    def use(self): self.second.go() ==> B.go
def disputed(x): x.go() ==> ?A.go, ?B.go
def only_faked(x): x.go() ==> ?A.go, ?B.go
Owner(second=B(), first=A()) ==> Owner, Owner.__init__, A, B
disputed(A()), disputed(B()) ==> disputed, A, B
--- tests/test_a.py
from a import A, only_faked
only_faked(A()) ==> only_faked, A
"
    ));
    assert_eq!(node(&graph, "A.go").unresolved_calls, 2);
}

#[test]
fn a_field_defined_by_itself_resolves_whichever_use_comes_first() {
    check(&format!(
        "{TWO_TYPES}
class Holder:
    def use(self): self.held.go() ==> A.go
    def renew(self): self.held = self.held.copy() ==> A.copy
    def __init__(self): self.held = A() ==> A
"
    ));
}

#[test]
fn with_calls_the_managers_methods() {
    let graph = check(
        "
--- lock.py
class Lock:
    def __enter__(self): ...
    def __exit__(self, *error): ...
def hold(other):
    with Lock(), other: ... ==> Lock
",
    );
    assert_eq!(
        edges(&graph, "indirect_call"),
        ["hold > Lock.__enter__", "hold > Lock.__exit__"]
    );
}
