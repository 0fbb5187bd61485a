//! A project's folder: which of its files count as text, and how one is read.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::files::has_extension;
use crate::bounded;
use crate::freshness::{Scope, is_plain};
#[cfg(feature = "indexer")]
use crate::index::{SourceOptions, Sources};

/// A larger file is data, and is not read even for mentions.
const MAX_READ_BYTES: u64 = 64 << 20;

/// These are left out by name, so that they are never read or hashed.
const BINARY: &str = "png jpg jpeg gif webp avif ico icns bmp tif tiff psd mp3 mp4 mov avi mkv webm wav ogg flac \
    ttf otf woff woff2 eot zip gz tgz bz2 xz zst 7z rar tar jar war whl egg apk pdf doc docx xls xlsx ppt pptx \
    exe dll so dylib a o obj class pyc wasm bin mo db sqlite sqlite3 npy npz pt pth onnx safetensors gguf parquet";

#[derive(Clone)]
pub struct Root {
    /// The real path of the folder.
    pub path: PathBuf,
    #[cfg(feature = "indexer")]
    pub options: SourceOptions,
}

impl Root {
    pub fn at(path: PathBuf) -> Self {
        Self {
            path,
            #[cfg(feature = "indexer")]
            options: SourceOptions::default(),
        }
    }

    /// Whether a path from a graph, which anyone may have written, leads to a file in the folder through no link.
    pub fn holds(&self, path: &str) -> bool {
        let file = self.path.join(path);
        let is_real = dunce::canonicalize(&file).is_ok_and(|real| real == file);
        is_plain(path) && file.starts_with(&self.path) && is_real
    }

    /// The bytes of a regular file that a scan listed, or that the folder [holds](Self::holds).
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        bounded::read(&self.path.join(path), MAX_READ_BYTES)
    }

    /// The text of a file as the indexer reads it, with `\n` for each line end. A binary file has none.
    #[cfg_attr(
        not(feature = "indexer"),
        expect(unused_variables, reason = "only the indexer knows other encodings")
    )]
    pub fn decode<'b>(&self, path: &str, bytes: &'b [u8]) -> Cow<'b, str> {
        #[cfg(feature = "indexer")]
        let (text, _) = self.options.decode(path, bytes);
        #[cfg(not(feature = "indexer"))]
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if memchr::memchr(0, text.as_bytes()).is_some() {
            Cow::default()
        } else if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text.replace("\r\n", "\n").replace('\r', "\n").into()
        } else {
            text
        }
    }

    #[cfg(feature = "indexer")]
    pub fn sources(&self) -> Sources {
        Sources {
            is_code_only: false,
            options: self.options.clone(),
        }
    }
}

/// Every file that may be text, in the folders that the indexer enters.
impl Scope for Root {
    fn name(&self) -> String {
        "text".into()
    }

    fn includes(&self, path: &str) -> bool {
        !has_extension(path, BINARY)
    }

    fn enters(&self, folder: &Path) -> bool {
        #[cfg(feature = "indexer")]
        return self.sources().enters(folder);
        #[cfg(not(feature = "indexer"))]
        !folder.ends_with("node_modules")
    }

    #[cfg(feature = "indexer")]
    fn enters_tracked(&self, folder: &Path) -> bool {
        self.sources().enters_tracked(folder)
    }
}
