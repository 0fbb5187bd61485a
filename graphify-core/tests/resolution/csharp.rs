//! C#.

use crate::check;

#[test]
fn an_extension_does_not_take_the_calls_of_a_method_with_other_arguments() {
    check(
        "
--- a.cs
static class More { public static void Write(this BinaryWriter writer, Table table, int row) {} }
class App {
    void Run(BinaryWriter writer, Table table) {
        writer.Write(1);
        writer.Write(table, 1); ==> More.Write
        More.Write(writer, table, 1); ==> More.Write
    }
}
",
    );
}

#[test]
fn an_extension_applies_where_it_is_in_scope_and_no_member_fits() {
    check(
        "
--- Tools.cs
namespace Dock {
  struct Handle { public static bool IsEmpty(in Handle h) => true; public void Open(int mode) {} }
  static class Tools {
    public static bool IsEmpty(this in Handle h) => true;
    public static void Open(this Handle h, string path) {}
    public static T Second<T>(this IEnumerable<T> all) => default;
  }
}
namespace Elsewhere { static class Far { public static void Sink(this Dock.Handle h) {} } }
--- Crane.cs
namespace Dock.Cranes {
  class Crane {
    void Lift(Handle h, List<Handle> all, Dictionary<int, Handle> byId) {
      h.IsEmpty(); ==> Tools.IsEmpty
      h.Open(\"a\"); ==> Tools.Open
      all.Second().Open(1); ==> Tools.Second, Handle.Open
      foreach (var pair in byId) pair.Value.Open(1); ==> Handle.Open
      if (byId.TryGetValue(1, out var found)) found.Open(1); ==> Handle.Open
      h.Sink(); ==> ?Far.Sink
    }
  }
}
",
    );
}

#[test]
fn a_using_brings_types_but_no_namespaces() {
    check(
        "
--- A.cs
namespace System.Runtime.CompilerServices { class Polyfill {} }
namespace Python.Runtime { class Runtime { public static void Start() {} } }
namespace Python.Runtime.Native { class Abi { public static void Load() {} } }
namespace Python.Runtime.Codecs {
  using System;
  using Native;
  class Codec {
    void Run() { Runtime.Start(); Abi.Load(); } ==> Runtime.Start, Abi.Load
  }
}
",
    );
}

#[test]
fn an_extension_for_older_frameworks_is_called_only_there() {
    check(
        "
--- Polyfills.cs
static class Polyfills {
#if NET20 || !NET6_0_OR_GREATER
  public static bool IsSubclassOf(this Type type, Type other) => true;
#endif
#if !NET20
  public static bool IsPlain(this Type type) => true;
#endif
}
--- App.cs
class App {
  void Run(Type type) {
    type.IsSubclassOf(type); ==> ?Polyfills.IsSubclassOf
    type.IsPlain(); ==> Polyfills.IsPlain
#if NET20
    type.IsSubclassOf(type); ==> Polyfills.IsSubclassOf
#endif
  }
}
",
    );
}

#[test]
fn an_alias_for_another_build_yields() {
    check(
        "
--- A.cs
#if LOCKED
using Store = LockedStore;
#else
using Store = PlainStore;
#endif
class LockedStore { public void Save() {} }
class PlainStore { public void Save() {} }
class A { void Run(Store store) { store.Save(); } } ==> PlainStore.Save
",
    );
}
