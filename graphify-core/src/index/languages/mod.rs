//! One module per language: how to read its syntax, and the rules by which its names resolve.

#[cfg(feature = "lang-c")]
mod c;
#[cfg(feature = "lang-csharp")]
mod csharp;
#[cfg(feature = "lang-go")]
mod go;
#[cfg(feature = "lang-java")]
mod java;
mod jvm;
#[cfg(feature = "lang-kotlin")]
mod kotlin;
#[cfg(feature = "lang-lua")]
mod lua;
#[cfg(feature = "lang-php")]
mod php;
#[cfg(feature = "lang-python")]
mod python;
#[cfg(feature = "lang-ruby")]
mod ruby;
#[cfg(feature = "lang-rust")]
mod rust;
mod search_path;
#[cfg(feature = "lang-shell")]
mod shell;
#[cfg(feature = "lang-swift")]
mod swift;
mod tokens;
#[cfg(feature = "lang-typescript")]
mod typescript;
#[cfg(feature = "lang-zig")]
mod zig;

use super::language::Language;

pub static ALL: &[&Language] = &[
    #[cfg(feature = "lang-c")]
    &c::C,
    #[cfg(feature = "lang-cpp")]
    &c::CPP,
    #[cfg(feature = "lang-csharp")]
    &csharp::CSHARP,
    #[cfg(feature = "lang-go")]
    &go::GO,
    #[cfg(feature = "lang-java")]
    &java::JAVA,
    #[cfg(feature = "lang-kotlin")]
    &kotlin::KOTLIN,
    #[cfg(feature = "lang-lua")]
    &lua::LUA,
    #[cfg(feature = "lang-php")]
    &php::PHP,
    #[cfg(feature = "lang-python")]
    &python::PYTHON,
    #[cfg(feature = "lang-ruby")]
    &ruby::RUBY,
    #[cfg(feature = "lang-rust")]
    &rust::RUST,
    #[cfg(feature = "lang-shell")]
    &shell::SHELL,
    #[cfg(feature = "lang-swift")]
    &swift::SWIFT,
    #[cfg(feature = "lang-typescript")]
    &typescript::JAVASCRIPT,
    #[cfg(feature = "lang-typescript")]
    &typescript::TSX,
    #[cfg(feature = "lang-typescript")]
    &typescript::TYPESCRIPT,
    #[cfg(feature = "lang-zig")]
    &zig::ZIG,
];

/// The language of a file, by its extension in any letter case.
pub fn of(path: &str) -> Option<&'static Language> {
    with_extension(path.rsplit_once('.')?.1)
}

pub fn with_extension(extension: &str) -> Option<&'static Language> {
    let has_it = |language: &&Language| {
        language
            .extensions
            .iter()
            .any(|own| own.eq_ignore_ascii_case(extension))
    };
    ALL.iter().copied().find(has_it)
}
