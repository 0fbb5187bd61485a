//! The kinds of file that are read as notes. Only Markdown files that end in `.md` are ever edited.

mod canvas;
#[cfg(feature = "pdf")]
mod pdf;

pub(crate) use canvas::canvas_to_markdown;
#[cfg(feature = "pdf")]
pub(crate) use pdf::pdf_text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    /// `.md`, `.markdown` or `.mdx`.
    Markdown,
    /// `.txt` or `.org`, whose brackets are not links.
    Text,
    /// An Obsidian canvas.
    Canvas,
    #[cfg(feature = "pdf")]
    Pdf,
}

impl Format {
    pub fn of(file: &str) -> Option<Self> {
        const ENDINGS: &[(&str, Format)] = &[
            ("md", Format::Markdown),
            ("markdown", Format::Markdown),
            ("mdx", Format::Markdown),
            ("txt", Format::Text),
            ("org", Format::Text),
            ("canvas", Format::Canvas),
            #[cfg(feature = "pdf")]
            ("pdf", Format::Pdf),
        ];
        let (_, extension) = file.rsplit_once('.')?;
        let known = ENDINGS
            .iter()
            .find(|(ending, _)| ending.eq_ignore_ascii_case(extension));
        known.map(|&(_, format)| format)
    }

    /// Whether its text is Markdown, with headings, links and tags.
    pub fn has_markup(self) -> bool {
        matches!(self, Self::Markdown | Self::Canvas)
    }
}
