//! Takes the text out of a PDF, in the order in which it is drawn.
//!
//! lopdf's own `extract_text` runs the last word of a line into the first of the next wherever lines
//! are placed with `Td`, which is how TeX and most others place them, and it skips forms.

use std::collections::BTreeMap;
use std::panic;

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Encoding, Object, ObjectId};
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

/// No stream is inflated past this, and no more text than this is taken.
const MAX_BYTES: usize = 32 << 20;
const MAX_FORM_DEPTH: usize = 8;
/// In thousandths of the font's size. Kerning stays below it.
const WORD_GAP: f32 = 150.0;
/// Stands for a move along the line, until it is known whether the page draws its spaces.
const MOVE: char = '\u{1F}';

/// `None` if the file is damaged, locked with a password, or has only pictures.
pub(crate) fn pdf_text(bytes: &[u8]) -> Option<String> {
    let read = || {
        let document = Document::load_mem(bytes).ok()?;
        let mut text = String::new();
        for page in document.page_iter() {
            if text.len() < MAX_BYTES {
                text.extend([
                    page_text(&document, page).unwrap_or_default().trim(),
                    "\n\n",
                ]);
            }
        }
        Some(text.trim().to_owned() + "\n")
    };
    // One odd attachment must not take the whole vault down.
    let text = panic::catch_unwind(read).ok()??;
    text.contains(char::is_alphanumeric).then_some(text)
}

fn page_text(document: &Document, page: ObjectId) -> lopdf::Result<String> {
    let (own, inherited) = document.get_page_resources(page)?;
    let inherited = inherited
        .iter()
        .filter_map(|&id| document.get_dictionary(id).ok());
    let resources: Vec<&Dictionary> = own.into_iter().chain(inherited).collect();
    let mut reader = Reader {
        document,
        text: String::new(),
        draws_spaces: false,
        height: 0.0,
        forms_read: FxHashSet::default(),
    };
    reader.read(
        &document.get_page_content_with_limit(page, MAX_BYTES)?,
        &resources,
        0,
    )?;

    // A page that draws its spaces moves only to place letters. TeX draws none, and moves instead.
    let text = reader
        .text
        .replace(MOVE, if reader.draws_spaces { "" } else { " " });
    let mut lines = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let continues_word = line.starts_with(char::is_lowercase)
            && lines
                .strip_suffix("-\n")
                .is_some_and(|before| before.ends_with(char::is_lowercase));
        if continues_word {
            lines.truncate(lines.len() - "-\n".len());
        }
        for c in line.chars().filter(|c| !c.is_control()) {
            match c {
                // Ligatures, and the radicals that Chinese fonts give for the characters that look like them.
                '\u{FB00}'..='\u{FB06}' | '\u{2F00}'..='\u{2FD5}' => lines.extend(c.nfkc()),
                _ => lines.push(c),
            }
        }
        lines.push('\n');
    }
    Ok(lines)
}

struct Reader<'a> {
    document: &'a Document,
    text: String,
    draws_spaces: bool,
    /// Where on the page the last text was drawn.
    height: f32,
    forms_read: FxHashSet<ObjectId>,
}

impl<'a> Reader<'a> {
    fn read(
        &mut self,
        content: &[u8],
        resources: &[&'a Dictionary],
        depth: usize,
    ) -> lopdf::Result<()> {
        let mut encodings: BTreeMap<Vec<u8>, Option<Encoding<'a>>> = BTreeMap::new();
        let mut font = Vec::new();
        let mut height = 0.0;
        for Operation { operator, operands } in Content::decode(content)?.operations {
            let number = |at: usize| {
                operands
                    .get(at)
                    .and_then(|n| n.as_float().ok())
                    .unwrap_or_default()
            };
            let name = || {
                operands
                    .first()
                    .and_then(|name| name.as_name().ok())
                    .unwrap_or_default()
            };
            match operator.as_str() {
                "BT" => height = 0.0,
                "ET" => self.text.push(MOVE),
                "Td" | "TD" => {
                    height += number(1);
                    self.text.push(MOVE);
                }
                "Tm" => {
                    height = number(5);
                    self.text.push(MOVE);
                }
                "T*" | "'" | "\"" => self.text.push('\n'),
                "cm" if !self.text.trim_end_matches(MOVE).ends_with(' ') => self.text.push(' '),
                "Tf" => font = name().to_vec(),
                "Do" if depth < MAX_FORM_DEPTH => drop(self.read_form(name(), resources, depth)),
                _ => {}
            }
            if !matches!(operator.as_str(), "Tj" | "TJ" | "'" | "\"") {
                continue;
            }
            if (height - self.height).abs() > 0.5 {
                self.text.push('\n');
            }
            self.height = height;
            let encoding = encodings
                .entry(font.clone())
                .or_insert_with(|| self.encoding(&font, resources));
            if let Some((encoding, shown)) = encoding.as_ref().zip(operands.last()) {
                self.show(encoding, shown);
            }
        }
        Ok(())
    }

    fn show(&mut self, encoding: &Encoding<'_>, shown: &Object) {
        let items = shown
            .as_array()
            .map_or(std::slice::from_ref(shown), Vec::as_slice);
        for item in items {
            if let Object::String(bytes, _) = item {
                let text = Document::decode_text(encoding, bytes).unwrap_or_default();
                self.draws_spaces |= text.contains(' ');
                self.text.push_str(&text);
            } else if item.as_float().is_ok_and(|shift| shift < -WORD_GAP) {
                self.text.push(' ');
            }
        }
    }

    fn resource(
        &self,
        kind: &[u8],
        name: &[u8],
        resources: &[&'a Dictionary],
    ) -> Option<&'a Object> {
        resources.iter().find_map(|dictionary| {
            let of_kind = dictionary.get_deref(kind, self.document).ok()?;
            of_kind.as_dict().ok()?.get(name).ok()
        })
    }

    fn encoding(&self, font: &[u8], resources: &[&'a Dictionary]) -> Option<Encoding<'a>> {
        let (_, font) = self
            .document
            .dereference(self.resource(b"Font", font, resources)?)
            .ok()?;
        font.as_dict()
            .ok()?
            .get_font_encoding_with_limit(self.document, MAX_BYTES)
            .ok()
    }

    /// A form is a piece of a page that is stored apart. Each is read once.
    fn read_form(&mut self, name: &[u8], resources: &[&'a Dictionary], depth: usize) -> Option<()> {
        let id = self
            .resource(b"XObject", name, resources)?
            .as_reference()
            .ok()?;
        let stream = self.document.get_object(id).ok()?.as_stream().ok()?;
        if stream.dict.get(b"Subtype").ok()?.as_name().ok()? != b"Form"
            || !self.forms_read.insert(id)
        {
            return None;
        }
        let own = stream
            .dict
            .get_deref(b"Resources", self.document)
            .and_then(Object::as_dict);
        let resources: Vec<&Dictionary> =
            own.into_iter().chain(resources.iter().copied()).collect();
        let content = stream.get_plain_content_with_limit(MAX_BYTES).ok()?;
        self.read(&content, &resources, depth + 1).ok()
    }
}
