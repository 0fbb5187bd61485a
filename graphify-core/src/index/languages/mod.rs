//! One module per language: how to read its syntax, and the rules by which its names resolve.

#[cfg(feature = "lang-c")]
mod c;
#[cfg(feature = "lang-csharp")]
mod csharp;
#[cfg(feature = "lang-dart")]
mod dart;
#[cfg(feature = "lang-go")]
mod go;
#[cfg(feature = "lang-java")]
mod java;
mod jvm;
#[cfg(feature = "lang-kotlin")]
mod kotlin;
#[cfg(feature = "lang-java")]
mod lombok;
#[cfg(feature = "lang-lua")]
mod lua;
#[cfg(feature = "lang-notebook")]
mod notebook;
#[cfg(feature = "lang-php")]
mod php;
#[cfg(any(feature = "lang-c", feature = "lang-csharp"))]
mod preprocessor;
#[cfg(feature = "lang-protobuf")]
mod protobuf;
#[cfg(feature = "lang-python")]
mod python;
#[cfg(feature = "lang-ruby")]
mod ruby;
#[cfg(feature = "lang-rust")]
mod rust;
#[cfg(feature = "lang-scala")]
mod scala;
mod search_path;
#[cfg(feature = "lang-shell")]
mod shell;
#[cfg(feature = "lang-swift")]
mod swift;
#[cfg(feature = "lang-terraform")]
mod terraform;
mod tokens;
#[cfg(feature = "lang-typescript")]
mod typescript;
#[cfg(feature = "lang-zig")]
mod zig;

use super::conventions;
use super::facts::Facts;
use super::language::{Language, Rules};
use super::paths::name_of;
use super::reader::Reader;

pub static ALL: &[&Language] = &[
    #[cfg(feature = "lang-c")]
    &c::C,
    #[cfg(feature = "lang-cpp")]
    &c::CPP,
    #[cfg(feature = "lang-csharp")]
    &csharp::CSHARP,
    #[cfg(feature = "lang-dart")]
    &dart::DART,
    #[cfg(feature = "lang-go")]
    &go::GO,
    #[cfg(feature = "lang-java")]
    &java::JAVA,
    #[cfg(feature = "lang-kotlin")]
    &kotlin::KOTLIN,
    #[cfg(feature = "lang-lua")]
    &lua::LUA,
    #[cfg(feature = "lang-objc")]
    &c::objc::OBJECTIVE_C,
    #[cfg(feature = "lang-php")]
    &php::PHP,
    #[cfg(feature = "lang-protobuf")]
    &protobuf::PROTOBUF,
    #[cfg(feature = "lang-python")]
    &python::PYTHON,
    #[cfg(feature = "lang-ruby")]
    &ruby::RUBY,
    #[cfg(feature = "lang-rust")]
    &rust::RUST,
    #[cfg(feature = "lang-scala")]
    &scala::SCALA,
    #[cfg(feature = "lang-shell")]
    &shell::SHELL,
    #[cfg(feature = "lang-swift")]
    &swift::SWIFT,
    #[cfg(feature = "lang-terraform")]
    &terraform::TERRAFORM,
    #[cfg(feature = "lang-typescript")]
    &typescript::JAVASCRIPT,
    #[cfg(feature = "lang-typescript")]
    &typescript::TSX,
    #[cfg(feature = "lang-typescript")]
    &typescript::TYPESCRIPT,
    #[cfg(feature = "lang-zig")]
    &zig::ZIG,
];

/// A kind of file that is more than the source of one grammar, and so is read by a function of its own.
pub struct Format {
    pub extension: &'static str,
    /// Makes the facts of a path and its text.
    pub read: fn(&str, &str) -> Facts,
    pub rules: &'static Rules,
}

static FORMATS: &[Format] = &[
    #[cfg(feature = "lang-typescript")]
    Format {
        extension: "astro",
        read: typescript::components::read_astro,
        rules: &typescript::RULES,
    },
    #[cfg(feature = "lang-notebook")]
    Format {
        extension: "ipynb",
        read: notebook::read,
        rules: &notebook::RULES,
    },
    #[cfg(feature = "lang-typescript")]
    Format {
        extension: "svelte",
        read: typescript::components::read_svelte,
        rules: &typescript::RULES,
    },
    #[cfg(feature = "lang-typescript")]
    Format {
        extension: "vue",
        read: typescript::components::read_vue,
        rules: &typescript::RULES,
    },
];

/// How the files of one extension are read.
#[derive(Clone, Copy)]
pub enum FileType {
    Language(&'static Language),
    Format(&'static Format),
    /// A template, a mapper or a schema.
    Convention(conventions::ReadFile),
}

impl FileType {
    pub fn rules(self) -> &'static Rules {
        match self {
            Self::Language(language) => language.rules,
            Self::Format(format) => format.rules,
            Self::Convention(_) => &conventions::RULES,
        }
    }

    pub fn read(self, path: &str, source: &str) -> Facts {
        match self {
            Self::Language(language) => {
                Reader::read_file(language, path, source, |reader, root| {
                    reader.read(root);
                    conventions::read_tree(reader, root);
                })
            }
            Self::Convention(read) => read(path, source),
            Self::Format(format) => (format.read)(path, source),
        }
    }
}

/// Every extension that is read, with its type.
pub fn extensions() -> impl Iterator<Item = (&'static str, FileType)> {
    let of_languages = ALL.iter().flat_map(|&language| {
        let extensions = language.extensions.iter();
        extensions.map(move |&extension| (extension, FileType::Language(language)))
    });
    let of_formats = FORMATS
        .iter()
        .map(|format| (format.extension, FileType::Format(format)));
    let of_conventions = conventions::FORMATS
        .iter()
        .map(|&(extension, read)| (extension, FileType::Convention(read)));
    of_languages.chain(of_formats).chain(of_conventions)
}

/// The type of a file, by its extension in any letter case.
pub fn of(path: &str) -> Option<FileType> {
    match path.rsplit_once('.')?.1 {
        "php" if path.ends_with(".blade.php") => with_extension("blade.php"),
        "xml" if name_of(path) == "pom.xml" => None,
        extension => with_extension(extension),
    }
}

pub fn with_extension(extension: &str) -> Option<FileType> {
    let (_, file_type) = extensions().find(|(own, _)| own.eq_ignore_ascii_case(extension))?;
    Some(file_type)
}
