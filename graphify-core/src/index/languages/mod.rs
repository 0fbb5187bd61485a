//! One module per language: how to read its syntax, and the rules by which its names resolve.

#[cfg(feature = "lang-go")]
mod go;
#[cfg(feature = "lang-java")]
mod java;
#[cfg(feature = "lang-python")]
mod python;
#[cfg(feature = "lang-rust")]
mod rust;
#[cfg(feature = "lang-typescript")]
mod typescript;

use super::language::Language;

pub static ALL: &[&Language] = &[
    #[cfg(feature = "lang-go")]
    &go::GO,
    #[cfg(feature = "lang-java")]
    &java::JAVA,
    #[cfg(feature = "lang-python")]
    &python::PYTHON,
    #[cfg(feature = "lang-rust")]
    &rust::RUST,
    #[cfg(feature = "lang-typescript")]
    &typescript::JAVASCRIPT,
    #[cfg(feature = "lang-typescript")]
    &typescript::TSX,
    #[cfg(feature = "lang-typescript")]
    &typescript::TYPESCRIPT,
];

/// The language of a file, by its extension in any letter case.
pub fn of(path: &str) -> Option<&'static Language> {
    let (_, extension) = path.rsplit_once('.')?;
    let has_it =
        |language: &&Language| language.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension));
    ALL.iter().copied().find(has_it)
}
