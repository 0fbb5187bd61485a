//! What an ordinary build leaves out: one by GCC for 64-bit Linux, with no options given.
//!
//! Nothing is dropped. An inactive definition is still a node, and only loses to an active one.

use rustc_hash::FxHashMap;

use crate::index::language::Exclusions;
use crate::index::languages::preprocessor::{self, Assumption, Build};
use crate::index::paths::{folder_of, name_of};

/// What the compiler and the standard headers define.
const PREDEFINED: &[(&str, i64)] = &[
    ("__linux__", 1),
    ("__linux", 1),
    ("__unix__", 1),
    ("__unix", 1),
    ("__ELF__", 1),
    ("__GLIBC__", 2),
    ("__GNUC__", 12),
    ("__x86_64__", 1),
    ("__amd64__", 1),
    ("__LP64__", 1),
    ("__SSE2__", 1),
    ("__STDC__", 1),
    ("__STDC_VERSION__", 201_710),
    ("_GNU_SOURCE", 1),
    ("_POSIX_VERSION", 200_809),
    ("__GNUC_MINOR__", 2),
    ("__ATOMIC_RELAXED", 0),
    ("__BYTE_ORDER__", 1234),
    ("__ORDER_LITTLE_ENDIAN__", 1234),
    ("__ORDER_BIG_ENDIAN__", 4321),
    ("__SIZEOF_INT128__", 16),
    ("__SIZEOF_POINTER__", 8),
    ("BYTE_ORDER", 1234),
    ("LITTLE_ENDIAN", 1234),
    ("BIG_ENDIAN", 4321),
    ("CHAR_BIT", 8),
    ("INT_MAX", 0x7fff_ffff),
    ("UINT_MAX", 0xffff_ffff),
    ("LONG_MAX", i64::MAX),
    ("ULONG_MAX", i64::MAX),
    ("LLONG_MAX", i64::MAX),
    ("SIZE_MAX", i64::MAX),
    ("EDOM", 33),
    ("EWOULDBLOCK", 11),
    ("offsetof", 1),
    ("va_copy", 1),
];

/// The words by which macros and paths name other systems and compilers.
const OTHER_PLATFORMS: &str = "win win32 win64 w32 windows winrt msc msvc mingw mingw32 cygwin \
    borlandc apple darwin macos macosx osx mach ios android bsd freebsd openbsd netbsd dragonfly \
    kqueue aix sun sunos solaris hpux os390 zos mvs pase ibmi os2 vms haiku hurd qnx fuchsia wasi \
    emscripten vxworks";
/// The words by which paths name what is built only where nothing better is.
const FALLBACKS: &str = "posix generic fallback dummy stub no noop";
/// The words of the options that an ordinary build has: a configure script finds most of what it looks for.
const USUAL_OPTIONS: &str = "have has linux unix posix threads pthread pthreads dlopen";
const NEGATIONS: &str = "no not disable without";

fn has_word(list: &str, name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.any(|word| list.split(' ').any(|own| own.eq_ignore_ascii_case(word)))
}

pub fn is_fallback(path: &str) -> bool {
    has_word(FALLBACKS, name_of(path))
}

/// The lines that an ordinary build leaves out, which are all if the path names another platform.
pub fn exclusions(path: &str, source: &str) -> Exclusions {
    // A name such as `linux-bsd.c` is for this platform too.
    let name = name_of(path);
    let is_named_for_other = has_word(OTHER_PLATFORMS, name) && !has_word("linux unix", name);
    if is_named_for_other || has_word(OTHER_PLATFORMS, folder_of(path)) {
        let mut whole = Exclusions::default();
        whole.inactive.push(0..u32::MAX);
        return whole;
    }
    let mut macros = FxHashMap::from_iter(PREDEFINED.iter().copied());
    if !path.ends_with(".c") {
        macros.insert("__cplusplus", 201_703);
    }
    preprocessor::exclusions(source, Build { macros, assume })
}

fn assume(name: &str) -> Assumption {
    if has_word(OTHER_PLATFORMS, name) {
        Assumption::OtherPlatform
    } else if has_word(USUAL_OPTIONS, name) && !has_word(NEGATIONS, name) {
        Assumption::OptionOn
    } else {
        Assumption::OptionOff
    }
}
