//! Joins the viewer, one page's own code and its data into a single HTML file.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use include_dir::{Dir, include_dir};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{embed, javascript};

const SHARED_STYLE: &str = embed!["web/shell/shell.css", "web/viewer/viewer.css"];
static MODULES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

/// One of the three pages.
pub struct Page {
    /// Until its script sets a better one.
    pub title: &'static str,
    /// Its CSS.
    pub style: &'static str,
    /// The module that starts it, as a path in `web/`.
    pub entry: &'static str,
    /// Whether it may call the server that it came from. No page may call any other.
    pub has_api: bool,
}

impl Page {
    /// The whole page, which needs no other file.
    pub fn render(&self, data: &impl Serialize) -> String {
        let mut html = Vec::new();
        self.write(&mut html, data)
            .expect("a page's data is plain JSON");
        String::from_utf8(html).expect("its parts are UTF-8")
    }

    /// Like [`render`](Self::render), without holding it all in memory. `out` should be buffered.
    pub fn write(&self, out: &mut impl Write, data: &impl Serialize) -> io::Result<()> {
        let Self { title, style, .. } = self;
        let script = javascript::link(&MODULES, self.entry);
        let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
        let connect = if self.has_api { "'self'" } else { "'none'" };
        write!(
            out,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
             script-src 'sha256-{hash}'; style-src 'unsafe-inline'; img-src data:; connect-src {connect}; \
             base-uri 'none'; form-action 'none'\">\n\
             <meta http-equiv=\"x-dns-prefetch-control\" content=\"off\">\n\
             <meta name=\"referrer\" content=\"no-referrer\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<link rel=\"icon\" href=\"data:,\">\n\
             <style>\n{SHARED_STYLE}{style}</style>\n\
             <body>\n<noscript>This page needs JavaScript.</noscript>\n\
             <script type=\"application/json\" id=\"data\">"
        )?;
        data.serialize(&mut serde_json::Serializer::with_formatter(
            &mut *out, NoTags,
        ))?;
        writeln!(out, "</script>\n<script type=\"module\">{script}</script>")
    }
}

/// JSON without `<`, the only character that can end a script element.
struct NoTags;

impl serde_json::ser::Formatter for NoTags {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let mut rest = fragment;
        while let Some((before, after)) = rest.split_once('<') {
            write!(out, "{before}\\u003c")?;
            rest = after;
        }
        out.write_all(rest.as_bytes())
    }

    /// In JSON that is already written, a `<` can only be in a string.
    fn write_raw_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        self.write_string_fragment(out, fragment)
    }
}
